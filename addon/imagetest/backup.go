package imagetest

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"codexbridge/addon/e2e/rig"
)

// Backup is what the Supervisor saves of the add-on's two folders.
type Backup struct {
	Files   []string // all but folders, as the container names them
	archive string
}

// Backup saves a running add-on, between the manifest's hooks.
func (c *Container) Backup() Backup {
	c.t.Helper()
	c.Exec(strings.Fields(c.Manifest.BackupPre)...)
	defer c.Exec(strings.Fields(c.Manifest.BackupPost)...)
	return c.Device.Backup()
}

// Backup saves a stopped add-on, for which the Supervisor runs no hook.
func (d *Device) Backup() Backup {
	t := d.t
	t.Helper()
	dir := rig.TempDir(t)
	backup := Backup{archive: dir + "/backup.tar"}
	var list strings.Builder
	for name, folder := range map[string]string{"/data": d.Data, "/config": d.Config} {
		rig.Check(t, filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil:
				return err
			case d.Manifest.Excludes(path) && entry.IsDir():
				return fs.SkipDir
			case d.Manifest.Excludes(path):
				return nil
			case !entry.IsDir():
				backup.Files = append(backup.Files, name+strings.TrimPrefix(path, folder))
			}
			list.WriteString(path + "\x00")
			return nil
		}))
	}
	rig.Check(t, os.WriteFile(dir+"/list", []byte(list.String()), 0o600))
	// The Supervisor's restore copies each file by itself, so no hard link survives.
	Run(t, "tar", "--create", "--file", backup.archive, "--absolute-names", "--hard-dereference", "--no-recursion", "--null", "--files-from", dir+"/list")
	return backup
}

// Restore replaces the add-on's folders with the backup, all of it owned by owner.
func (d *Device) Restore(backup Backup, owner string) {
	d.t.Helper()
	Run(d.t, "rm", "-r", d.Data, d.Config)
	Run(d.t, "tar", "--extract", "--file", backup.archive, "--absolute-names")
	// The Supervisor then copies the files with shutil.copytree, which refuses a named pipe.
	if pipes := Run(d.t, "find", d.Data, d.Config, "-type", "p"); pipes != "" {
		d.t.Fatalf("the Supervisor cannot restore the named pipes in this backup: %s", pipes)
	}
	Run(d.t, "chown", "--recursive", "--no-dereference", owner+":"+owner, d.Data, d.Config)
}
