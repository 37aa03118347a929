package shell

// ArgumentsOnlyRead reports whether arguments make the system's shell run a script that only reads.
func ArgumentsOnlyRead(arguments []string) bool {
	return len(arguments) == 3 && systemShell.MatchString(arguments[0]) && arguments[1] == "-c" && OnlyReads(arguments[2])
}
