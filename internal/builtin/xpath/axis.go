package xpath

import "slices"

// axis returns the nodes that lie in one direction from n, nearest first. The caller may change the list.
type axis func(n *Node) Nodes

var axes = map[string]axis{
	"self":               func(n *Node) Nodes { return Nodes{n} },
	"child":              children,
	"parent":             func(n *Node) Nodes { return Nodes{n.parent}[:min(n.order, 1)] },
	"ancestor":           ancestors,
	"ancestor-or-self":   func(n *Node) Nodes { return append(Nodes{n}, ancestors(n)...) },
	"descendant":         func(n *Node) Nodes { return withoutAttributes(n.inner()) },
	"descendant-or-self": func(n *Node) Nodes { return append(Nodes{n}, withoutAttributes(n.inner())...) },
	"following":          func(n *Node) Nodes { return withoutAttributes(n.doc.nodes[n.end:]) },
	"following-sibling": func(n *Node) Nodes {
		return slices.DeleteFunc(siblings(n), func(m *Node) bool { return m.order <= n.order })
	},
	"preceding":         func(n *Node) Nodes { return before(n, withoutAttributes(n.doc.nodes[:n.order])) },
	"preceding-sibling": func(n *Node) Nodes { return before(n, siblings(n)) },
	"attribute": func(n *Node) (list Nodes) {
		for inner := n.inner(); len(inner) > 0 && inner[0].kind == attributeNode; inner = inner[1:] {
			list = append(list, inner[0])
		}
		n.doc.work(len(list))
		return list
	},
}

func children(n *Node) (list Nodes) {
	for i := n.order + 1; i < n.end; i = n.doc.nodes[i].end {
		n.doc.work(1)
		if m := n.doc.nodes[i]; m.kind != attributeNode {
			list = append(list, m)
		}
	}
	return list
}

func ancestors(n *Node) (list Nodes) {
	for n = n.parent; n != nil; n = n.parent {
		n.doc.work(1)
		list = append(list, n)
	}
	return list
}

func siblings(n *Node) Nodes {
	if n.kind == rootNode || n.kind == attributeNode {
		return nil
	}
	return children(n.parent)
}

func withoutAttributes(list Nodes) Nodes {
	list.work(1)
	return slices.DeleteFunc(slices.Clone(list), func(m *Node) bool { return m.kind == attributeNode })
}

// before keeps the nodes that end before n starts, last first.
func before(n *Node, list Nodes) Nodes {
	list = slices.DeleteFunc(list, func(m *Node) bool { return m.end > n.order })
	slices.Reverse(list)
	return list
}

// inOrder sorts nodes as the document has them, and drops repeats.
func inOrder(list Nodes) Nodes {
	const sortSteps = 8
	list.work(sortSteps)
	slices.SortFunc(list, func(a, b *Node) int { return int(a.order - b.order) })
	return tight(slices.Compact(list))
}

// tight returns the list in no more than twice the memory that it needs, since the meter counts only its length.
func tight(list Nodes) Nodes {
	if cap(list) <= 2*len(list) {
		return list
	}
	return append(Nodes(nil), list...)
}

// work counts so many steps for each node.
func (n Nodes) work(steps int) {
	if len(n) > 0 {
		n[0].doc.work(steps * len(n))
	}
}
