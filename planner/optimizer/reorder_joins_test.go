package optimizer_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/gosql-engine/gosql/planner/logical"
	"github.com/gosql-engine/gosql/planner/optimizer"
)

func shop() catalog {
	return catalog{}.
		table("sale", 5_000_000, "s_item:20000 s_day:1800 s_buyer:100000 s_qty:100").
		table("refund", 500_000, "r_item:20000 r_buyer:100000").
		table("item", 20_000, "i_id:20000 i_kind:1000").
		table("day", 70_000, "d_id:70000 d_year:200").
		table("buyer", 100_000, "b_id:100000 b_city:50").
		table("city", 50, "c_id:50 c_size:50")
}

// order prints the joins of a plan, with the right input of each second.
func order(p logical.Plan) string {
	switch n := p.(type) {
	case *logical.Scan:
		return n.Table.String()
	case *logical.Join:
		return "(" + order(n.Left) + " " + n.Type.String() + " " + order(n.Right) + ")"
	case *logical.Aggregate:
		return "grouped " + order(n.Input)
	}
	return order(p.Children()[0])
}

func TestJoinOrder(t *testing.T) {
	for _, c := range []struct{ name, sql, want string }{
		{
			"the most selective table comes first, and no cross product",
			"SELECT * FROM buyer, day, item, sale WHERE s_item = i_id AND s_day = d_id AND s_buyer = b_id AND i_kind = 7 AND d_year = 3",
			"(buyer inner ((sale inner item) inner day))",
		}, {
			"small tables are joined before the large one",
			"SELECT * FROM sale, buyer, city WHERE s_buyer = b_id AND b_city = c_id AND c_size = 1",
			"(sale inner (buyer inner city))",
		}, {
			"a selective semi join goes down to its table",
			"SELECT * FROM sale, buyer WHERE s_buyer = b_id AND b_city IN (SELECT c_id FROM city WHERE c_size = 1)",
			"(sale inner (buyer semi city))",
		}, {
			"a left join waits for the joins that drop rows",
			"SELECT * FROM sale LEFT JOIN buyer ON s_buyer = b_id JOIN item ON s_item = i_id WHERE i_kind = 7",
			"((sale inner item) left outer buyer)",
		}, {
			"a join with a hint stays",
			"SELECT /*+ BROADCAST(buyer) */ * FROM sale JOIN buyer ON s_buyer = b_id JOIN city ON b_city = c_id WHERE c_size = 1",
			"((sale inner buyer) inner city)",
		}, {
			"a join that only repeats rows under DISTINCT is a semi join",
			"SELECT DISTINCT i_kind FROM sale JOIN item ON s_item = i_id",
			"grouped (item semi sale)",
		}, {
			"many rows for each key are aggregated before the join",
			"SELECT string(i_id), string(i_kind), sum(s_qty) FROM sale JOIN item ON s_item = i_id GROUP BY 1, 2",
			"grouped (grouped sale inner item)",
		},
	} {
		t.Run(c.name, func(t *testing.T) { assert.Equal(t, c.want, order(shop().optimize(t, c.sql, ""))) })
	}
}

// The counts are those of Moerkotte and Neumann's formulas.
func TestSearchPricesEachPairOnce(t *testing.T) {
	const n = 8
	graph := func(linked func(i, j int) bool) []uint64 {
		adjacent := make([]uint64, n)
		for i := range n {
			for j := range i {
				if linked(i, j) {
					adjacent[i], adjacent[j] = adjacent[i]|1<<j, adjacent[j]|1<<i
				}
			}
		}
		return adjacent
	}
	assert.Len(t, optimizer.Pairs(graph(func(i, j int) bool { return i == j+1 })), (n*n*n-n)/6)
	assert.Len(t, optimizer.Pairs(graph(func(i, j int) bool { return i == 3 || j == 3 })), (n-1)<<(n-2))
	assert.Len(t, optimizer.Pairs(graph(func(_, _ int) bool { return true })), (6561-1<<(n+1)+1)/2)
}
