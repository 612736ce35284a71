// Package commit changes the files of a folder all or nothing. It is not offered
// to users and may change.
//
// No system can swap several files at once, so a record in the folder tells
// readers which to pass over: first the new files, while they are moved in, and
// then the old ones, while they are deleted. Whoever writes next deletes what a
// record left behind hides.
//
// # With locks
//
// A writer holds a lock that ends with its process. Replacing the one record by the other is the commit.
//
// # On a remote storage
//
// There nothing tells a dead writer from a slow one, so a writer that is given up on may come back at any step.
// The protocol needs listings that are up to date and in the order of the names, and staged files: each is either
// published or aborted, once, and anybody can abort it. That is a pending upload, or a file in a staging folder.
//
//  1. The writer puts a claim, and has its turn when a listing shows no other. Of two claims, at least one sees
//     the other. It deletes the claim of a process that has ended, or that has sent no pulse for a while.
//  2. It settles each plan that it finds, and stages its files.
//  3. It stages a file "done", and publishes a plan that has both records and says how to abort all that it staged.
//  4. It checks that its claim is still there. If so, whoever deletes that later will find the plan.
//  5. It takes the marker away and publishes the new files, which the plan hides.
//  6. It publishes "done". That is the commit: the plan now hides the old files.
//  7. It deletes what the plan hides, puts a new marker, and deletes the plan, "done" and the claim, in that order.
//
// To settle another's plan is to abort all that it staged, look for "done", and do step 7. After the abort "done" cannot
// appear, and it goes only after the plan. So if it is missing and the plan is there afterwards, there was no commit.
// No name but the marker's is used twice, so a late step finds nothing to harm. A clock only decides whose claim is
// deleted, and that writer then fails at step 4, 5 or 6.
//
// A reader lists twice, and compares the files, the plans and the marker, which differs after each commit. If they are
// the same, nothing was committed between the two looks at the marker. For each file, one of the two listings came by
// within that time, so both show one whole commit.
package commit
