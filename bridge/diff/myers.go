package diff

const (
	// maxExactSteps bounds the diagonals visited plus the lines compared in the search for a minimal diff.
	maxExactSteps = 1 << 26
	// fallbackDepth is the number of edits that a search looks ahead once maxExactSteps is used up.
	fallbackDepth = 64
)

// A line is a line's content, as a number, and its index in its text.
type line struct{ id, index int32 }

// A matcher finds a longest common subsequence with the linear-space form of Myers' O(ND) algorithm.
type matcher struct {
	remainingSteps    int
	forward, backward frontier

	edits      []Edit
	nextBefore int // the index after the last matched line of each text
	nextAfter  int
}

func computeEdits(before, after []string, m *matcher) []Edit {
	ids := map[string]int32{}
	beforeLines := numberLines(before, ids)
	afterLines := numberLines(after, ids)
	beforeLines = keepCommonLines(beforeLines, afterLines, len(ids))
	afterLines = keepCommonLines(afterLines, beforeLines, len(ids))

	diagonalCount := len(beforeLines) + len(afterLines) + 1
	m.forward = frontier{furthest: make([]int32, diagonalCount)}
	m.backward = frontier{furthest: make([]int32, diagonalCount), reversed: true}
	m.matchLines(beforeLines, afterLines)
	m.addMatch(len(before), len(after))
	return m.edits
}

// numberLines gives equal texts equal ids, adding new texts to ids.
func numberLines(texts []string, ids map[string]int32) []line {
	lines := make([]line, len(texts))
	for index, text := range texts {
		id, found := ids[text]
		if !found {
			id = int32(len(ids))
			ids[text] = id
		}
		lines[index] = line{id, int32(index)}
	}
	return lines
}

// keepCommonLines filters lines, in place, to those that occur in other. No common subsequence contains the rest.
func keepCommonLines(lines, other []line, idCount int) []line {
	inOther := make([]bool, idCount)
	for _, l := range other {
		inOther[l.id] = true
	}
	common := lines[:0]
	for _, l := range lines {
		if inOther[l.id] {
			common = append(common, l)
		}
	}
	return common
}

// addMatch records that two lines are the same, and an edit for the lines skipped since the previous match.
func (m *matcher) addMatch(beforeIndex, afterIndex int) {
	if beforeIndex > m.nextBefore || afterIndex > m.nextAfter {
		m.edits = append(m.edits, Edit{m.nextBefore, beforeIndex, m.nextAfter, afterIndex})
	}
	m.nextBefore = beforeIndex + 1
	m.nextAfter = afterIndex + 1
}

// matchLines calls addMatch, in order, for each line of a common subsequence of a and b.
func (m *matcher) matchLines(a, b []line) {
	for len(a) > 0 && len(b) > 0 && a[0].id == b[0].id {
		m.addMatch(int(a[0].index), int(b[0].index))
		a = a[1:]
		b = b[1:]
	}
	endA, endB := len(a), len(b)
	for endA > 0 && endB > 0 && a[endA-1].id == b[endB-1].id {
		endA--
		endB--
	}
	if endA > 0 && endB > 0 {
		x, y := m.findSplit(a[:endA], b[:endB])
		m.matchLines(a[:x], b[:y])
		m.matchLines(a[x:endA], b[y:endB])
	}
	for offset := range len(a) - endA {
		m.addMatch(int(a[endA+offset].index), int(b[endB+offset].index))
	}
}

// findSplit returns a point in the middle of a shortest edit path, by searching from both ends until the
// searches overlap. With no steps remaining, it returns the point that is furthest from its end instead.
// a and b must be non-empty, and differ in their first and in their last lines.
func (m *matcher) findSplit(a, b []line) (x, y int) {
	m.forward.resetPaths(a, b)
	m.backward.resetPaths(a, b)
	current, opposite := &m.forward, &m.backward
	for m.remainingSteps > 0 || current.depth < fallbackDepth {
		m.remainingSteps -= current.extendPaths()
		if diagonal, found := current.findOverlap(opposite); found {
			return current.getPoint(diagonal)
		}
		current, opposite = opposite, current
	}
	diagonal, progress := current.findBestDiagonal()
	if oppositeDiagonal, oppositeProgress := opposite.findBestDiagonal(); oppositeProgress > progress {
		return opposite.getPoint(oppositeDiagonal)
	}
	return current.getPoint(diagonal)
}

// A frontier holds, for each diagonal x-y, the greatest x that is reachable with depth edits.
// If reversed, x and y count from the ends of a and b.
type frontier struct {
	a, b     []line
	reversed bool
	depth    int
	furthest []int32 // indexed by diagonal+len(b)
}

func (f *frontier) resetPaths(a, b []line) {
	f.a = a
	f.b = b
	f.depth = 0
	f.furthest[len(b)] = 0
}

func (f *frontier) getX(diagonal int) int { return int(f.furthest[diagonal+len(f.b)]) }

// getDiagonalRange returns the first and last diagonal at the current depth. Every second one between them is in use.
func (f *frontier) getDiagonalRange() (first, last int) {
	first = max(-f.depth, -len(f.b)+(f.depth+len(f.b))%2)
	last = min(f.depth, len(f.a)-(f.depth+len(f.a))%2)
	return first, last
}

// extendPaths extends the frontier by one edit, and returns the number of steps that took.
func (f *frontier) extendPaths() (stepCount int) {
	previousFirst, previousLast := f.getDiagonalRange()
	f.depth++
	first, last := f.getDiagonalRange()
	for diagonal := first; diagonal <= last; diagonal += 2 {
		x := 0
		if diagonal > previousFirst {
			x = f.getX(diagonal-1) + 1
		}
		if diagonal < previousLast {
			x = max(x, f.getX(diagonal+1))
		}
		maxX := min(len(f.a), len(f.b)+diagonal)
		x = min(x, maxX)
		stepCount++
		for x < maxX && f.linesMatch(x, x-diagonal) {
			x++
			stepCount++
		}
		f.furthest[diagonal+len(f.b)] = int32(x)
	}
	return stepCount
}

func (f *frontier) linesMatch(x, y int) bool {
	if f.reversed {
		return f.a[len(f.a)-1-x].id == f.b[len(f.b)-1-y].id
	}
	return f.a[x].id == f.b[y].id
}

// findOverlap returns a diagonal on which f has reached or passed the opposite frontier.
func (f *frontier) findOverlap(opposite *frontier) (diagonal int, found bool) {
	lengthDifference := len(f.a) - len(f.b)
	if (f.depth+opposite.depth+lengthDifference)%2 != 0 {
		return 0, false
	}
	first, last := f.getDiagonalRange()
	oppositeFirst, oppositeLast := opposite.getDiagonalRange()
	last = min(last, lengthDifference-oppositeFirst)
	for diagonal := max(first, lengthDifference-oppositeLast); diagonal <= last; diagonal += 2 {
		if f.getX(diagonal)+opposite.getX(lengthDifference-diagonal) >= len(f.a) {
			return diagonal, true
		}
	}
	return 0, false
}

// findBestDiagonal returns the diagonal with the greatest x+y, and that sum.
func (f *frontier) findBestDiagonal() (bestDiagonal, bestProgress int) {
	first, last := f.getDiagonalRange()
	for diagonal := first; diagonal <= last; diagonal += 2 {
		if progress := 2*f.getX(diagonal) - diagonal; progress > bestProgress {
			bestDiagonal = diagonal
			bestProgress = progress
		}
	}
	return bestDiagonal, bestProgress
}

// getPoint returns the frontier's point on diagonal, as indexes from the starts of a and b.
func (f *frontier) getPoint(diagonal int) (x, y int) {
	x = f.getX(diagonal)
	y = x - diagonal
	if f.reversed {
		return len(f.a) - x, len(f.b) - y
	}
	return x, y
}
