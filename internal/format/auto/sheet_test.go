package auto_test

import (
	"archive/zip"
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// workbook returns one with a hidden sheet, the sheet Sales of the given rows, and the sheet Notes.
// Its styles are General, a date, a date and a time, a postal code, a time, a duration and a price.
func workbook(t testing.TB, rows string, replaced map[string]string) string {
	relation := func(id, kind, target string) string {
		return fmt.Sprintf(`<Relationship Id=%q Type="http://example.org/relationships/%s" Target=%q/>`, id, kind, target)
	}
	sheet := func(rows string) string { return "<worksheet><sheetData>" + rows + "</sheetData></worksheet>" }
	parts := map[string]string{
		"_rels/.rels": "<Relationships>" + relation("a", "officeDocument", "xl/workbook.xml") + "</Relationships>",
		"xl/_rels/workbook.xml.rels": "<Relationships>" + relation("a", "worksheet", "/xl/a.xml") + relation("b", "worksheet", "b.xml") +
			relation("s", "styles", "styles.xml") + relation("t", "sharedStrings", "strings.xml") + "</Relationships>",
		"xl/workbook.xml": `<workbook><sheets><sheet name="Old" state="hidden" r:id="b"/><sheet name="Sales" r:id="a"/>` +
			`<sheet name="Notes" r:id="b"/></sheets></workbook>`,
		"xl/styles.xml": `<styleSheet><numFmts><numFmt numFmtId="164" formatCode="[$-407]dd\.mm\.yyyy\ hh:mm;@"/>` +
			`<numFmt numFmtId="165" formatCode="00000"/><numFmt numFmtId="166" formatCode="[Red]0.0 &quot;days&quot;"/></numFmts>` +
			`<cellStyleXfs><xf numFmtId="14"/></cellStyleXfs><cellXfs><xf/><xf numFmtId="14"/><xf numFmtId="164"/>` +
			`<xf numFmtId="165"/><xf numFmtId="21"/><xf numFmtId="46"/><xf numFmtId="166"/></cellXfs></styleSheet>`,
		"xl/strings.xml": `<sst><si><t>name</t></si><si><r><t>Zo</t></r><r><t>ë_x000D_` + "\n" + `Li</t></r><rPh><t>zoe</t></rPh></si></sst>`,
		"xl/a.xml":       sheet(rows),
		"xl/b.xml":       sheet(sheetRow(texts("note")) + sheetRow(texts("hello"))),
	}
	maps.Copy(parts, replaced)
	var out strings.Builder
	w := zip.NewWriter(&out)
	for name, content := range parts {
		f, err := w.Create(name)
		require.NoError(t, err)
		_, err = f.Write([]byte(content))
		require.NoError(t, err)
	}
	require.NoError(t, w.Close())
	return out.String()
}

func sheetRow(cells ...string) string { return "<row>" + strings.Join(cells, "") + "</row>" }

func texts(list ...string) (cells string) {
	for _, text := range list {
		cells += `<c t="inlineStr"><is><t>` + text + "</t></is></c>"
	}
	return cells
}

func styled(style int, value string) string {
	return fmt.Sprintf(`<c s="%d"><v>%s</v></c>`, style, value)
}

func TestTheCellsOfAWorkbook(t *testing.T) {
	for _, c := range [][3]string{ // cells, the type, and the value
		{styled(0, "1.1000000000000001"), "double", "1.1"},
		{styled(0, "1.234"), "double", "1.234"},
		{styled(0, "1.5E-7"), "double", "1.5E-7"},
		{styled(0, "1234567890123456789"), "bigint", "1234567890123456789"},
		{styled(1, "45376"), "date", "2024-03-25"},
		{styled(1, "59"), "date", "1900-02-28"},
		{styled(1, "45376.75"), "timestamp", "2024-03-25 18:00:00"},
		{styled(2, "45376.437499999999"), "timestamp", "2024-03-25 10:30:00"},
		{styled(3, "1067"), "string", "01067"},
		{styled(4, "0.34375"), "string", "08:15:00"},
		{styled(5, "1.5"), "string", "36:00:00"},
		{styled(6, "2.5"), "double", "2.5"},
		{`<c t="d" s="1"><v>2024-03-25T00:00:00</v></c>`, "date", "2024-03-25"},
		{`<c t="b"><v>1</v></c>`, "boolean", "true"},
		{`<c t="s"><v>1</v></c>`, "string", "Zoë\nLi"},
		{`<c t="e"><f>1/0</f><v>#DIV/0!</v></c>`, "string", "#DIV/0!"},
		{`<c><f>1+1</f><v>2</v></c>`, "bigint", "2"},
		{texts("1.10"), "string", "1.10"},
		{texts("10115"), "string", "10115"},
		{texts("25.03.2024"), "date", "2024-03-25"},
	} {
		rows := sheetRow(`<c t="s"><v>0</v></c>`) + sheetRow(c[0])
		assert.Equal(t, "struct<name:"+c[1]+">\n"+c[2], read(t, "t.xlsx", workbook(t, rows, nil)), c[0])
	}
	mac := map[string]string{"xl/workbook.xml": `<w><workbookPr date1904="1"/><sheet name="S" r:id="a"/></w>`}
	assert.Equal(t, "struct<_c0:date>\n1904-01-03", read(t, "t.xlsx", workbook(t, sheetRow(styled(1, "2")), mac)))
}

func TestTheTableOfAWorkbook(t *testing.T) {
	book := workbook(t, sheetRow(texts("Sales in March"))+
		`<row r="3"><c r="B3" s="1"/>`+texts("id", "v")+`</row>`+
		`<row r="4"><c r="C4"><v>1</v></c>`+texts("5")+`</row><row r="5"><c r="A5" s="1"/></row>`+
		`<row r="9"><c r="C9"><v>2</v></c><c><v>6</v></c><c r="G9" t="str"><v>late</v></c></row>`, nil)
	assert.Equal(t, "struct<id:bigint,v:bigint,_c2:string>\n1|5|NULL\n2|6|late", read(t, "t.bin", book))
	for _, sheet := range []string{"notes", "2", "Old"} {
		assert.Equal(t, "struct<note:string>\nhello", read(t, "t.xlsx", book, "sheet", sheet))
	}
	assert.Contains(t, read(t, "t.xlsx", book, "sheet", "Costs"), `no sheet "Costs", only ["Sales" "Notes"]`)
}

func TestABadWorkbookSaysWhy(t *testing.T) {
	header := sheetRow(texts("a"))
	for want, book := range map[string]string{
		"option sheet":          workbook(t, "", nil),
		"without its result":    workbook(t, header+sheetRow(`<c><f>1+1</f><v/></c>`), nil),
		"refers to the text":    workbook(t, header+sheetRow(`<c t="s"><v>7</v></c>`), nil),
		"more than 16384":       workbook(t, header+sheetRow(`<c r="ZZZZZZZZZZZZZZ2"><v>7</v></c>`), nil),
		"is cut short":          workbook(t, "", map[string]string{"xl/a.xml": "<worksheet><sheetData>" + header + header}),
		"limit is 200 times":    workbook(t, strings.Repeat("<row/>", 2<<20), nil),
		"limit of 4 MiB":        workbook(t, sheetRow(texts(strings.Repeat("x", 5<<20))), nil),
		"but no .xlsx workbook": workbook(t, "", map[string]string{"_rels/.rels": "<Relationships/>"}),
		"Excel 2003":            "\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1",
		"HTML":                  "<html><table>",
	} {
		assert.Contains(t, read(t, "t.xlsx", book), want)
	}
}

func FuzzSheet(f *testing.F) {
	f.Add(sheetRow(texts("a", "b")) + `<row r="4"><c r="B4" s="2"><v>45376.5</v></c><c t="s"><v>1</v></c></row>`)
	f.Fuzz(func(t *testing.T, rows string) {
		if got := read(t, "t.xlsx", workbook(t, rows, nil)); !strings.HasPrefix(got, "struct<") {
			require.Regexp(t, `t\.xlsx|UNABLE_TO_INFER_SCHEMA`, got)
			require.NotContains(t, got, "goroutine", "a panic")
		}
	})
}

func TestRemarksAboveASingleColumnAreNotItsHeader(t *testing.T) {
	remarks, number := sheetRow(texts("# Exported: today"))+sheetRow(texts("# Source: the shop")), sheetRow(styled(0, "12.5"))
	assert.Equal(t, "struct<amount:double>\n12.5", read(t, "t.xlsx", workbook(t, remarks+sheetRow(texts("amount"))+number, nil)))
	assert.Equal(t, "struct<# of items:double>\n12.5", read(t, "t.xlsx", workbook(t, sheetRow(texts("# of items"))+number, nil)))
}
