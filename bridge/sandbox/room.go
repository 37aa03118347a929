package sandbox

import "codexbridge/bridge/sandbox/machine"

// DiskRoom returns how many bytes may be written under dir before the share
// of the disk that belongs to the rest of the machine is touched.
func DiskRoom(dir string) int64 {
	disk := machine.Disk(dir)
	return disk.Free - disk.Reserve
}
