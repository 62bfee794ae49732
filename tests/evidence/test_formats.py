"""Each format, from a file made by a real writer: its passages, citations and faults."""

import datetime
import zipfile
from pathlib import Path

import docx
import openpyxl
import pptx
import pytest
from PIL import Image
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE
from reportlab import platypus
from reportlab.lib.styles import getSampleStyleSheet
from reportlab.pdfbase import cidfonts, pdfmetrics
from reportlab.pdfgen.canvas import Canvas

from covegraph import limits
from covegraph.errors import InputError
from covegraph.evidence import read_evidence

PLANS = [["Plan", "Price"], ["Pro", "$49"], ["Team", "$99"]]
PRO, TEAM = "Plan: Pro, Price: $49", "Plan: Team, Price: $99"
REFUND = "Refunds take five days."
STYLES = getSampleStyleSheet()
GRID = [("GRID", (0, 0), (-1, -1), 0.5, "black")]


@pytest.fixture(autouse=True)
def _own_folder(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COVE_CACHE", str(tmp_path / ".cache"))


def read(name, text=None):
    if text is not None:
        Path(name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return [(each.metadata["source"], each.page_content) for each in read_evidence(name)]


def write_pdf(name, *parts, **options):
    platypus.SimpleDocTemplate(name, **options).build(list(parts))


def paragraph(text, style="Normal"):
    return platypus.Paragraph(text, STYLES[style])


def picture():
    Image.new("L", (40, 60)).save(".scan.png")
    return platypus.Image(".scan.png", 400, 600)


@pytest.mark.parametrize("rules", [GRID, []], ids=["ruled", "unruled"])
def test_pdf(rules):
    wrapped = "Every refund goes back to the card that paid for the order, within five days. " * 3
    write_pdf(
        "a.pdf",
        paragraph("Guide", "Heading1"),
        paragraph("Refunds", "Heading2"),
        paragraph(wrapped),
        platypus.PageBreak(),
        paragraph("Plans", "Heading2"),
        platypus.Table(PLANS, style=rules),
    )

    assert read("a.pdf") == [
        ("a.pdf, page 1", f"Guide > Refunds\n{wrapped.strip()}"),
        ("a.pdf, page 2", f"Guide > Plans\n{PRO}"),
        ("a.pdf, page 2", f"Guide > Plans\n{TEAM}"),
    ]


@pytest.mark.parametrize("repeated", [0, 1])
def test_a_pdf_table_keeps_its_header_on_later_pages(repeated):
    rows = [["Part", "Colour"], *([f"Bolt {n}", "red"] for n in range(100))]
    write_pdf("a.pdf", platypus.Table(rows, style=GRID, repeatRows=repeated))

    found = read("a.pdf")

    assert [text for _, text in found] == [f"Part: Bolt {n}, Colour: red" for n in range(100)]
    assert found[-1][0] == "a.pdf, page 3"


def test_a_pdfs_columns_and_japanese_lines_are_read_in_order():
    pdfmetrics.registerFont(cidfonts.UnicodeCIDFont("HeiseiMin-W3"))
    canvas = Canvas("a.pdf")
    for x, font, lines in [
        (50, "Helvetica", ["Refunds take", "five days."]),
        (300, "HeiseiMin-W3", ["返金には五日", "かかります。"]),
    ]:
        canvas.setFont(font, 12)
        for number, line in enumerate(lines):
            canvas.drawString(x, 700 - 14 * number, line)
    canvas.save()

    assert " ".join(text for _, text in read("a.pdf")) == f"{REFUND} 返金には五日かかります。"


def test_a_pdfs_sentence_survives_a_page_break_and_its_figure_a_footnote():
    start = "Every refund of the Pro plan goes back to the card that paid, except"
    end = paragraph("for a fee of $4<super>1</super> each. Ask us.")
    write_pdf("a.pdf", paragraph(start), paragraph("1", "Code"), platypus.PageBreak(), end)

    first, *_, last = read("a.pdf")

    assert first[1].replace(" ^", "^") == f"{start} for a fee of $4^1 each."
    assert (first[0], last) == ("a.pdf, page 1", ("a.pdf, page 2", "Ask us."))


def test_the_scanned_pages_of_a_pdf_are_named(caplog):
    write_pdf("a.pdf", paragraph(REFUND), platypus.PageBreak(), picture())

    assert read("a.pdf") == [("a.pdf, page 1", REFUND)]
    assert caplog.messages == [
        "Skipped a.pdf, page 2: scanned, or only a picture. Run OCR on the file."
    ]


def test_word():
    document = docx.Document()
    document.add_heading("Plans", 1)
    document.add_paragraph(REFUND)
    document.add_paragraph("No fee & no <form>.", "List Bullet")
    document.add_picture(picture().filename)
    table = document.add_table(0, 2)
    for row in PLANS:
        for cell, text in zip(table.add_row().cells, row, strict=True):
            cell.text = text
    document.save("a.docx")

    assert read("a.docx") == [
        ("a.docx, paragraph 2", f"Plans\n{REFUND}"),
        ("a.docx, paragraph 3", "Plans\nNo fee & no <form>."),
        ("a.docx, table 1, row 2", f"Plans\n{PRO}"),
        ("a.docx, table 1, row 3", f"Plans\n{TEAM}"),
    ]


def test_powerpoint():
    deck = pptx.Presentation()
    first, second = (deck.slides.add_slide(deck.slide_layouts[n]) for n in (5, 6))
    first.shapes.title.text = "Plans"
    table = first.shapes.add_table(2, 2, 0, 0, 900, 900).table
    for cell, text in zip(table.iter_cells(), PLANS[0] + PLANS[1], strict=True):
        cell.text = text
    first.notes_slide.notes_text_frame.text = "Prices rise in May."
    second.shapes.add_group_shape().shapes.add_textbox(0, 0, 9, 9).text = REFUND
    chart = CategoryChartData()
    chart.categories = ["May", "June"]
    chart.add_series("Sales", [12, 15.5])
    second.shapes.add_chart(XL_CHART_TYPE.LINE, 0, 0, 900, 900, chart)
    deck.save("a.pptx")

    assert read("a.pptx") == [
        ("a.pptx, slide 1", f"Plans\n{PRO}"),
        ("a.pptx, slide 1, notes", "Plans\nPrices rise in May."),
        ("a.pptx, slide 2", REFUND),
        ("a.pptx, slide 2", "Sales\nMay: 12, June: 15.5"),
    ]


def test_excel_values_read_as_they_are_shown():
    book = openpyxl.Workbook()
    sheet = book.create_sheet("Plans")
    sheet.append(["Price list"])
    sheet.append([])
    sheet.append(["Plan", "Price", "Off", "From", "Trial", "Zip"])
    sheet.append(["Pro", 49.9, 0.07, datetime.date(2026, 3, 1), False, 2134])
    sheet.append([None, 0.1 + 0.2])
    sheet.merge_cells("A1:F1")
    sheet.merge_cells("A4:A5")
    for cell, shown in {"B4": '"$"#,##0.00', "C4": "0%", "F4": "00000", "Z1048576": "0"}.items():
        sheet[cell].number_format = shown
    book.save("a.xlsx")

    assert read("a.xlsx") == [
        (
            "a.xlsx, sheet Plans, row 4",
            "Plans > Price list\n"
            "Plan: Pro, Price: $49.90, Off: 7%, From: 2026-03-01, Trial: no, Zip: 02134",
        ),
        ("a.xlsx, sheet Plans, row 5", "Plans > Price list\nPlan: Pro, Price: 0.3"),
    ]


def test_html():
    page = """<html><head><title>Help</title><style>p {}</style></head><body>
        <nav><a href="/">Home</a></nav><script>let price = 9</script><!-- draft -->
        <h2>Plans</h2>
        <p>Pro is <del>$59</del> <b>$49</b> in Zürich,<br>for 10<sup>3</sup> calls.
        <details><summary>Refunds?</summary>In five days.</details>
        <table><tr><th rowspan=2>Plan<th colspan=2>Price<tr><th>monthly<th>yearly
        <tr><td>Pro<td>$49<td>$490</table>
        <ul><li>No fee<li>No form</ul>"""

    assert read("a.html", page) == [
        ("a.html:4", "Help > Plans\nPro is $49 in Zürich, for 10^3 calls."),
        ("a.html:5", "Help > Plans > Refunds?\nIn five days."),
        ("a.html:7", "Help > Plans\nPlan: Pro, Price monthly: $49, Price yearly: $490"),
        ("a.html:8", "Help > Plans\nNo fee"),
        ("a.html:8", "Help > Plans\nNo form"),
    ]


def test_front_matter_may_have_spaces_at_the_ends_of_its_lines():
    assert read("a.md", "--- \ntitle: Guide \n--- \nPro is $49.") == [
        ("a.md:4", "Guide\nPro is $49.")
    ]


def test_html_is_read_in_the_encoding_that_it_declares():
    page = '<meta charset="windows-1252"><p>€5 in Zürich'.encode("cp1252")

    assert read("a.htm", page) == [("a.htm:1", "€5 in Zürich")]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Plan,Price\nPro,$49\n\nTeam,$99\n", {2: PRO, 4: TEAM}),
        ("\ufeffPlan\tPrice\r\nPro\t$49\r\n", {2: PRO}),
        ("sep=;\nPlan;Price\nPro;49,90\n", {3: "Plan: Pro, Price: 49,90"}),
        ("Prices,\n,\nPlan,Price\nPro,$49\n", {4: f"Prices\n{PRO}"}),
        ("Prices, March\n\nPlan,Price\nPro,$49\n", {1: "Prices: March", 4: PRO}),
        (
            'Plan,Note\nPro,"a,\nb"\nTeam,c,d',
            {2: "Plan: Pro, Note: a, b", 4: "Plan: Team, Note: c, d"},
        ),
        ("Plan,Price,\n,net,gross\nPro,4,5", {3: "Plan: Pro, Price net: 4, Price gross: 5"}),
        ("Pro,49\nTeam,99\n", {1: "Pro: 49", 2: "Team: 99"}),
        ("Plan,2025\nPro,49\n", {2: "Plan: Pro, 2025: 49"}),
        ("Plan,Price\nPro,$49\n\nCity,Staff\nRome,7\n", {2: PRO, 5: "City: Rome, Staff: 7"}),
        ("Plan,Price\n", {1: "Plan: Price"}),
    ],
)
def test_csv(text, expected):
    assert read("a.csv", text) == [(f"a.csv:{line}", row) for line, row in expected.items()]


def test_every_part_of_a_long_row_says_what_it_is_about():
    found = read("a.csv", f"Plan,Terms\nPro,{f'{REFUND} ' * 40}")

    assert len(found) > 2 and all(text.startswith("Plan: Pro") for _, text in found)


def test_json_and_json_lines():
    assert read("a.json", '{"plans": [{"name": "Pro", "trial": false}]}') == [
        ("a.json, at plans[0]", "plans name: Pro\nplans trial: no")
    ]
    assert read("a.jsonl", '{"plan": "Pro"}\n\n{"plan": "\\ud800"}\n') == [
        ("a.jsonl:1", "plan: Pro"),
        ("a.jsonl:3", "plan: ?"),
    ]


def test_restructured_text_also_as_written_for_sphinx():
    Path("secret").write_text("The key is 1234.")
    text = (
        "Plans\n=====\n\nSee :ref:`the list <prices>`,\nwhich is *new*.\n\n"
        "==== =====\nPlan Price\n==== =====\nPro  $49\n==== =====\n\n"
        ".. deprecated:: 2.0\n   Basic is gone.\n\n.. a comment\n\n.. include:: secret\n"
    )

    assert read("a.rst", text) == [
        ("a.rst:4", "Plans\nSee the list, which is new."),
        ("a.rst:10", f"Plans\n{PRO}"),
        ("a.rst:13", "Plans\ndeprecated 2.0 Basic is gone."),
        ("a.rst:18", "Plans\ninclude secret"),
    ]


def test_mdx():
    text = (
        "import {Note} from './note'\n\n# Plans\n\n{/* todo */}\n<Note\n  kind={1}>\n"
        f'    {REFUND}\n</Note>\n\n<Card title="No fee" />\n\nUse `<Note>` for import duties.\n'
    )

    assert read("a.mdx", text) == [
        ("a.mdx:8", f"Plans\n{REFUND}"),
        ("a.mdx:11", "Plans\nNo fee"),
        ("a.mdx:13", "Plans\nUse `<Note>` for import duties."),
    ]


def writing(data):
    return lambda name: Path(name).write_bytes(data)


FAULTS = {
    "scan.pdf": (lambda name: write_pdf(name, picture()), ": this is a scanned PDF"),
    "locked.pdf": (
        lambda name: write_pdf(name, paragraph(REFUND), encrypt="password"),
        ": this PDF is encrypted",
    ),
    "cut.pdf": (writing(b"%PDF-1.4\n1 0 obj"), ": this is damaged"),
    "locked.docx": (writing(b"\xd0\xcf\x11\xe0" + bytes(512)), ": this is encrypted"),
    "cut.xlsx": (writing(b"PK\x03\x04"), ": this is damaged"),
    "other.pptx": (lambda name: docx.Document().save(name), ": this is damaged, or no .pptx"),
    "old.doc": (writing(b"\xd0\xcf\x11\xe0"), ": this format is not read. Save it as .docx"),
    "latin.txt": (writing("a\nZürich".encode("cp1252")), ":2: this is not UTF-8"),
    "quote.csv": (writing(b'a,b\n1,"2\n3,4\n'), ":2: the quotes in this row do not pair up"),
    "stray.tsv": (writing(b'a\tb\n1\t"2\n3\t4"\n'), ":2: a quote here makes one cell"),
    "cut.json": (writing(b'{\n"a": '), ":2: this is not valid JSON"),
    "cut.jsonl": (writing(b'{"a": 1}\n{"a"'), ":2: this is not valid JSON"),
    "out.json": (
        writing(b'{"draft": "Pro is $9.", "claims": [], "unchecked": []}'),
        ": this is a result of covegraph",
    ),
}


@pytest.mark.parametrize("name", FAULTS)
def test_an_unreadable_file_is_skipped_in_a_folder_and_an_error_if_named(name, caplog):
    write, reason = FAULTS[name]
    write(name)
    Path("good.md").write_text(REFUND)

    assert read(".") == [("good.md:1", REFUND)]
    assert f"Skipped {name}{reason}" in caplog.text
    with pytest.raises(InputError, match=f"^{name}{reason}"):
        read_evidence([".", name])


def test_a_file_past_a_limit_is_refused(monkeypatch):
    with zipfile.ZipFile("a.docx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("word/document.xml", " " * 5000)
    Path("a.md").write_text(" " * 5000)
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 1000)
    monkeypatch.setattr(limits, "FILE_BYTES", 1000)

    for name in "a.docx", "a.md":
        with pytest.raises(InputError, match="over the limit of 1,000 bytes"):
            read(name)
