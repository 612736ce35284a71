package shuffle

// DropTask forgets what a map task wrote, so that it can be tried again. The space stays taken until Release.
func (o *Output) DropTask(task int) { o.tasks[task] = nil }

// AddTask makes room for one more map task, and returns its number. No other goroutine may be using o.
func (o *Output) AddTask() int {
	o.tasks = append(o.tasks, nil)
	return len(o.tasks) - 1
}
