package mcp

import (
	"slices"

	"codexbridge/bridge/problem"
	"codexbridge/bridge/worker"
)

// The faults of a worker that only a new review mends.
var needsReview = []string{"worker_missing", "worker_changed"}

func (s *Service) revisions(id string) ([]worker.WorkerRevision, error) {
	packages, err := s.options.Workers.Packages()
	if i := slices.IndexFunc(packages, func(p worker.WorkerPackage) bool { return p.ID == id }); i >= 0 {
		return packages[i].Revisions, nil
	}
	if err == nil {
		err = problem.New(problem.NotFound, "not_found", "The catalogue has no package %.80q.", id)
	}
	return nil, err
}

// revisionOf finds the revision that a person has reviewed.
func (s *Service) revisionOf(id, digest string) (string, error) {
	if !s.options.Stdio {
		return "", problem.New(problem.Forbidden, "stdio_off", "Isolated servers are switched off. %s", switchOn("enable_stdio_mcp"))
	}
	revisions, err := s.revisions(id)
	if err != nil {
		return "", err
	}
	for _, revision := range revisions {
		if revision.Digest == digest && digest != "" {
			return revision.ID, nil
		}
	}
	return "", invalid("bad_digest", "No revision of %s has that digest. Look at the catalogue again.", id)
}

// outdated reports a worker whose revision has gone with an update of the image.
func (s *Service) outdated(r record) *problem.Problem {
	revisions, _ := s.revisions(r.Package) // a catalogue that cannot be read has none
	if slices.ContainsFunc(revisions, func(found worker.WorkerRevision) bool { return found.ID == r.Revision && found.Digest == r.Digest }) {
		return nil
	}
	return failure("worker_changed", "The revision that was reviewed is not in this version of Codex Bridge.")
}
