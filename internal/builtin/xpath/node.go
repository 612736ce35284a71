// Package xpath evaluates XPath 1.0 on XML texts. As in Spark, namespaces play
// no part: a name matches whatever its prefix. Nothing outside the text is ever
// read. It is not offered to users and may change.
package xpath

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
)

// maxDepth is how deep elements, and the parts of an expression, may nest.
const maxDepth = 1000

type nodeKind uint8

const (
	rootNode nodeKind = iota
	elementNode
	attributeNode
	textNode
	commentNode
	instructionNode
)

// Node is a part of a document.
type Node struct {
	kind   nodeKind
	name   xml.Name // Space is the prefix
	text   string
	parent *Node
	doc    *document
	// doc.nodes[order] is the node, and all up to end lie within it.
	order, end int32
	// doc.text[from:to] is the text within the root or an element, or that of a text node and of those that adjoin it.
	from, to int32
}

// document has its nodes in order, with the attributes of an element before its children.
type document struct {
	nodes []*Node
	text  strings.Builder // that of all text nodes, in order
	meter
}

// Value returns the text of a node, and false for an element or the root, which have
// none of their own. As in Spark, it stops at the edge of a CDATA section.
func (n *Node) Value() (string, bool) { return n.text, n.kind > elementNode }

func (n *Node) inner() []*Node { return n.doc.nodes[n.order+1 : n.end] }

// content is XPath's string-value. It counts the work of reading that.
func (n *Node) content() string {
	content := n.text
	if n.kind <= elementNode || n.kind == textNode {
		content = n.doc.text.String()[n.from:n.to]
	}
	n.doc.work(operatorSteps + len(content))
	return content
}

func (n *Node) add(kind nodeKind, name xml.Name, text string) *Node {
	m := &Node{
		kind: kind, name: name, text: text, parent: n, doc: n.doc,
		order: int32(len(n.doc.nodes)), from: int32(n.doc.text.Len()),
	}
	n.doc.nodes = append(n.doc.nodes, m)
	n.doc.work(operatorSteps)
	m.close()
	return m
}

// close ends the node after what has been read so far.
func (n *Node) close() { n.end, n.to = int32(len(n.doc.nodes)), int32(n.doc.text.Len()) }

func (n *Node) addElement(start xml.StartElement) *Node {
	element := n.add(elementNode, start.Name, "")
	slices.SortFunc(start.Attr, func(a, b xml.Attr) int { return strings.Compare(qualified(a.Name), qualified(b.Name)) }) // as Java lists them
	for _, a := range start.Attr {
		if a.Name.Space != "xmlns" && a.Name.Local != "xmlns" {
			element.add(attributeNode, a.Name, a.Value)
		}
	}
	return element
}

func qualified(name xml.Name) string { return strings.TrimPrefix(name.Space+":"+name.Local, ":") }

func parseDocument(text string, m meter) (*Node, error) {
	if len(text) > math.MaxInt32 {
		return nil, errors.New("it is over 2 GiB long")
	}
	root := &Node{doc: &document{meter: m}}
	root.doc.nodes = []*Node{root}
	decoder := xml.NewDecoder(strings.NewReader(text))
	decoder.CharsetReader = func(_ string, r io.Reader) (io.Reader, error) { return r, nil } // the text is decoded already
	at, depth, roots := root, 0, 0
	for {
		token, err := decoder.RawToken()
		switch {
		case errors.Is(err, io.EOF) && at == root && roots == 1:
			root.close()
			return root, nil
		case errors.Is(err, io.EOF):
			return nil, errors.New("it must be one element, which is closed")
		case err != nil:
			return nil, err
		}
		switch t := token.(type) {
		case xml.StartElement:
			if depth++; depth == 1 {
				roots++
			} else if depth > maxDepth {
				return nil, fmt.Errorf("its elements nest deeper than %d", maxDepth)
			}
			at = at.addElement(t)
		case xml.EndElement:
			if at.name != t.Name {
				return nil, fmt.Errorf("</%s> closes no open element", qualified(t.Name))
			}
			at.close()
			at, depth = at.parent, depth-1
		case xml.CharData:
			if err := at.addText(string(t)); err != nil {
				return nil, err
			}
		case xml.Comment:
			at.add(commentNode, xml.Name{}, string(t))
		case xml.ProcInst:
			if t.Target != "xml" {
				at.add(instructionNode, xml.Name{Local: t.Target}, string(t.Inst))
			}
		}
	}
}

func (n *Node) addText(text string) error {
	if n.kind == rootNode {
		if strings.TrimSpace(text) != "" {
			return errors.New("it has text outside its element")
		}
		return nil
	}
	last := n.doc.nodes[len(n.doc.nodes)-1]
	if last.kind != textNode || last.parent != n {
		last = n.add(textNode, xml.Name{}, text)
	}
	n.doc.text.WriteString(text)
	last.close()
	return nil
}
