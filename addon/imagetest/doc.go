// Package imagetest builds the add-on's image and runs it as the Supervisor
// would, with buildah and runc in place of Docker. `make test-image` installs
// what it needs. Only the manifest can be read without root.
//
// The image is built from a clone of the last commit, so a change to the
// product is tested once it is committed. No registry is asked: the base images
// are Debian trees made here, with this machine's Go and Node.js added. They
// are kept in codex-bridge/image under the user's cache folder, which is safe to delete.
//
// Every container has a loopback interface and no other network, a cgroup with
// caps, and a small disk of its own.
package imagetest
