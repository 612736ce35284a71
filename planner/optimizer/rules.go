package optimizer

// fixedPoint is more rounds than any plan has been seen to need.
const fixedPoint = 20

// batches run in this order.
var batches = []*batch{
	{rounds: 1, required: true, rules: []rule{{"ReadClock", readClock}}},
	{rounds: 1, rules: []rule{{"SimplifyExpressions", simplifyExpressions}}},
	{rounds: 1, required: true, rules: []rule{{"Decorrelate", decorrelate}}},
	operators,
	{rounds: 1, then: operators, rules: []rule{{"ScanFields", scanFields}}},
	{rounds: 1, then: operators, rules: []rule{
		{"DeriveFiltersFromOr", upward(deriveFiltersFromOr)},
		{"InferFilters", inferFilters},
	}},
	// What was just pushed down may have come to further equalities.
	{rounds: 1, then: operators, rules: []rule{{"InferFilters", inferFilters}}},
	{rounds: 1, rules: []rule{
		{"PruneColumns", pruneColumns},
		{"RemoveSorts", removeSorts},
		{"ReorderJoins", reorderJoins},
		{"AggregatePanes", upward(aggregatePanes)},
		{"NumberWindows", downward(numberWindows)},
		{"WindowToJoin", downward(windowToJoin)},
		{"ShiftSums", upward(shiftSums)},
		{"SeparateDistinctAggregates", upward(separateDistinctAggregates)},
		{"SplitDistinctAggregates", upward(splitDistinctAggregates)},
		{"PruneColumns", pruneColumns},
		{"MergeProjections", mergeProjections},
		{"AggregateInScan", upward(aggregateInScan)},
		{"AggregateFromFacts", upward(aggregateFromFacts)},
		{"InnerToSemi", innerToSemi},
		{"AggregateBeforeExpand", upward(aggregateBeforeExpand)},
		{"AggregateEarly", upward(aggregateEarly)},
		{"ExpandDistinctAggregates", upward(expandDistinctAggregates)},
		{"FetchLate", upward(fetchLate)},
		{"PruneFields", pruneFields},
		{"OrderConjuncts", upward(orderConjuncts)},
		{"ShareSubexpressions", downward(shareSubexpressions)},
	}},
}

// operators are the rules that always pay, and that open the way for each other.
var operators = &batch{rounds: fixedPoint, rules: []rule{
	{"RemoveAliases", removeAliases},
	{"MergeProjections", mergeProjections},
	{"MergeUnions", downward(mergeUnions)},
	{"SimplifyJoins", upward(simplifyJoins)},
	{"NarrowOuterJoins", narrowOuterJoins},
	{"PushPredicates", downward(pushPredicates)},
	{"SimplifyExpressions", simplifyExpressions},
	{"PropagateEmpty", upward(propagateEmpty)},
	{"SimplifyAggregates", upward(simplifyAggregates)},
	{"PushLimits", downward(pushLimits)},
}}

// expressionRules make up SimplifyExpressions. Each sees a node whose operands are already simple.
var expressionRules = []expressionRule{
	{"FoldConstants", foldConstants},
	{"SimplifyNulls", simplifyNulls},
	{"SimplifyBooleans", simplifyBooleans},
	{"SimplifyComparisons", simplifyComparisons},
	{"SimplifyCases", simplifyCases},
	{"UnwrapCasts", unwrapCasts},
	{"FactorOr", factorOr},
	{"OrToIn", orToIn},
}
