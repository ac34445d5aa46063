"""Reading HTML and Excel 2003's XML."""

from tests.tables.opening import opened, saved_lines, values


def test_web_pages_and_excel_xml(tmp_path):
    page = (
        "<meta charset=utf-8><style>td{}</style><table><tr><td>Report</table><table><tr><th>town<th>fee "
        "&amp; tax"
        "<tr><td rowspan=2><b>New</b>\n York<td>1.5<tr><td>2.5<tr><td>a<br>b<td>&nbsp;</table>"
    )
    expected = {"town": ["New York", "New York", "a\nb"], "fee & tax": [1.5, 2.5, None]}
    assert values(opened(saved_lines(tmp_path, page).rename(tmp_path / "t.xls"))) == expected
    cell = '<Cell{}><Data ss:Type="{}">{}</Data></Cell>'.format
    rows = [cell("", "String", "a") + cell("", "String", "b"), cell(' ss:Index="2"', "Number", "1.234")]
    table = f"<Table><Row>{'</Row><Row>'.join(rows)}</Row></Table>"
    xml = f'<?xml version="1.0"?><Workbook><Worksheet ss:Name="S">{table}'
    assert values(opened(saved_lines(tmp_path, xml))) == {"a": [None], "b": [1.234]}
