package file_test

import (
	"fmt"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func TestCSVAsPeopleSaveIt(t *testing.T) {
	const want = `{'sku':'007','qty':2},{'sku':'é;,','qty':3}`
	cases := []readCase{
		{name: "clean", content: "sku,qty\n007,2\n\"é;,\",3\n"},
		{name: "BOM, semicolons, CRLF, an empty row", content: "\ufeffSKU;Qty\r\n007;2\r\n;\r\n\"é;,\";3"},
		{name: "Excel's Unicode text", content: utf16(unicode.LittleEndian, "sku\tqty\r\n007\t2\r\né;,\t3\r\n")},
		{name: "CR", content: "sku,qty\r007,2\r\"é;,\",3\r"},
		{name: "a sep line", content: "sep=|\nsku|qty\n007|2\né;,|3\n"},
		{name: "titles", content: "Stock of 5\" disks,\n\nMarch,\n,\nsku,qty\n007,2\n\"é;,\",3\n"},
		{name: "padded", content: "sku, qty\n007, 2\n\"é;,\", \"3\"\n"},
		{name: "empty columns at the end", content: "sku,qty,,\n007,2,,\n\"é;,\",3\n"},
		{name: "the header again", content: "sku,qty\n007,2\nsku,qty\n\"é;,\",3\n"},
	}
	for i := range cases {
		cases[i].want = want
	}
	testReads(t, "in.csv", "sku:string qty:int", cases)
}

func TestCSVFaults(t *testing.T) {
	const one = `{'sku':'a','qty':1}`
	testReads(t, "in.csv", "sku:string qty:int", []readCase{
		{name: "no rows", content: "sku,qty\n"},
		{name: "no text", content: "\n,,\n"},
		{name: "a column is missing", content: "Title\nsku;amount\na;1\n", fault: `in.csv:2: no row is a header with every column: this one lacks "qty"`},
		{name: "a column twice", content: "Qty,sku,QTY\n", fault: `in.csv:1: columns 1 and 3 are both named "qty"`},
		{name: "a header past the limit", content: "sku,qty," + strings.Repeat("x", 256<<10) + "\na,1\n", fault: "in.csv:1: the header does not end within the limit of 256 KiB"},
		{name: "wrong type", content: "T\nsku,qty\n\"a\",1\n\n\"b\nc\",x\n", want: one, fault: `in.csv:5: qty: expected an int, got the string "x"`},
		{name: "short row", content: "sku,qty\na,1\nb\n", want: one, fault: "in.csv:3: qty: the cell is empty"},
		{name: "long row", content: "sku,qty\nb,1,5\n", fault: "in.csv:2: the row has 3 cells, but the header on line 1 has 2"},
		{name: "open quote", content: "sku,qty\na,1\n\"b,2\nc,3\n", want: one, fault: "in.csv:3: a quoted cell is not closed"},
		{name: "Windows-1252", content: "sku,qty\na,1\n\xe9,2\n", want: one, fault: "in.csv:3: the text is not UTF-8"},
	})
}

func TestCSVAcrossChunks(t *testing.T) {
	const rows = 20_000
	var content, want strings.Builder
	content.WriteString("Title\nnote;n\n")
	for i := range rows {
		fmt.Fprintf(&content, "\"a\n\"\"%d\"\"\n\";1.000\n", i)
		fmt.Fprintf(&want, `{'note':'a\n\'%d\'\n','n':1000},`, i)
	}
	testReads(t, "in.csv", "n:number", []readCase{{
		name:    "quoted line ends, and the style shown by the last row",
		content: content.String() + "b;2,5\nc;x\n",
		want:    want.String() + `{'note':'b','n':2.5}`,
		fault:   fmt.Sprintf("in.csv:%d: n: expected a number", 2+3*rows+2),
	}})
}

func TestCSVColumns(t *testing.T) {
	testReads(t, "in.csv", "order_id:int note:string? paid:bool? tags:list?", []readCase{
		{name: "undeclared and absent", content: "Extra,Order ID\n01,02\n", want: `{'Extra':'01','order_id':2}`},
		{name: "empty", content: "order_id,note,paid\n1,,\n", want: `{'order_id':1,'note':null,'paid':null}`},
		{name: "bools and lists", content: "order_id,paid,tags\n1,TRUE,[]\n2,no,\"[1,2]\"\n", want: `{'order_id':1,'paid':true,'tags':[]},{'order_id':2,'paid':false,'tags':[1,2]}`},
		{name: "the exact name wins", content: "Order ID,order_id\n1,2\n", want: `{'Order ID':'1','order_id':2}`},
		{name: "64 bits", content: "order_id\n9007199254740993\n", want: `{'order_id':9007199254740993}`},
	})
	testReads(t, "in.csv", "", []readCase{
		{name: "untyped", content: "Report, March\na;b\n1,5;2,5\n3;4\n", want: `{'a':'1,5','b':'2,5'},{'a':'3','b':'4'}`},
		{name: "untyped, one column", content: "note\nx; y\nz\n", want: `{'note':'x; y'},{'note':'z'}`},
		{name: "untyped, odd names", content: ",a,a\n1,2,3\n", want: `{'column_1':'1','a':'2','a_3':'3'}`},
	})
}

// spelled returns a file with the cells in its column v, and the entries that the values make.
func spelled(separator, cells, values, fault string) readCase {
	test := readCase{name: separator + cells, content: "v" + separator + "w\n", fault: fault}
	for cell := range strings.SplitSeq(cells, "|") {
		test.content += `"` + cell + `"` + separator + "\n"
	}
	if values != "" {
		test.want = "{'v':" + strings.ReplaceAll(values, "|", ",'w':''},{'v':") + ",'w':''}"
	}
	return test
}

func TestCSVNumbers(t *testing.T) {
	testReads(t, "in.csv", "v:number", []readCase{
		spelled(",", "1.234|-2|1e3|.5| 7 |007|5.|-0.25", "1.234|-2|1000|0.5|7|7|5|-0.25", ""),
		spelled(",", "1,234|$1,234.50|(3.5)|12,34,567|1'000.5", "1234|1234.5|-3.5|1234567|1000.5", ""),
		spelled(";", "1.234|1.234,5|−2,5 €|1 234,5|3,5-", "1234|1234.5|-2.5|1234.5|-3.5", ""),
		spelled(";", "1.234|2.5", "1.234|2.5", ""),
		spelled(";", "1,234|2", "1.234|2", ""),
		spelled(",", "1,234|0,123", "1.234|0.123", ""),
		spelled(";", "2|1.234", "2", `in.csv:3: v: "1.234" can be read as 1.234 or as 1234`),
		spelled(",", "1,234", "", `in.csv:2: v: "1,234" can be read as 1234 or as 1.234`),
		spelled(";", "1.5|2,5", "1.5", `in.csv:3: v: "2,5" and "1.5" in the same column are written in different ways`),
		spelled(",", "1,2,3", "", "in.csv:2: v: expected a number"),
		spelled(",", "5%", "", "in.csv:2: v: expected a number"),
		spelled(",", "--5", "", "in.csv:2: v: expected a number"),
	})
	testReads(t, "in.csv", "v:int", []readCase{spelled(",", "1,234", "1234", ""), spelled(";", "1.234", "1234", "")})
}

func TestCSVDates(t *testing.T) {
	const feb1 = "'2026-02-01T00:00:00Z'"
	testReads(t, "in.csv", "v:time", []readCase{
		spelled(",", "2026-02-01|2026/2/1|1.2.2026|1 Feb 2026|01-FEB-2026|Sunday, February 1, 2026", feb1+strings.Repeat("|"+feb1, 5), ""),
		spelled(",", "01/02/2026|13/02/2026", feb1+"|'2026-02-13T00:00:00Z'", ""),
		spelled(",", "2/1/2026|2/13/2026 1:05 pm", feb1+"|'2026-02-13T13:05:00Z'", ""),
		spelled(",", "01.02.2026 09:30:15 +01:00", "'2026-02-01T09:30:15+01:00'", ""),
		spelled(",", "02/02/2026|01/02/2026", "'2026-02-02T00:00:00Z'", `in.csv:3: v: "01/02/2026" can be read as 2026-01-02T00:00:00Z or as 2026-02-01T00:00:00Z`),
		spelled(",", "13/02/2026|02/13/2026", "'2026-02-13T00:00:00Z'", `in.csv:3: v: "02/13/2026" and "13/02/2026"`),
		spelled(",", "01/02/26", "", "in.csv:2: v: expected a time"),
		spelled(",", "30.02.2026", "", "in.csv:2: v: expected a time"),
	})
}
