package transcript

// ShowGoal gives the chat that goal, or none. It does not wait for an item to
// end, since the goal's card is where a person clears it.
func (t *Turn) ShowGoal(goal *Goal) {
	t.Amend(func(r *Record) { r.Goal = goal })
	t.due.Raise()
}
