package commit

// BeginWithHook is Begin with a function that is called ahead of each step.
var BeginWithHook = begin
