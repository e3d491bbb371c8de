from limnolens.reports.builder import Badge, Report
from limnolens.reports.figures import new_figure, plain


def test_every_text_is_escaped_and_the_verdict_comes_first(tmp_path):
    text = '<script>"$\\frac{$'
    figure, (axes,) = new_figure(1, 1)
    axes.set_xlabel(plain(text))
    report = Report(text, f"Verdict {text}", "bad", text).section(text).heading(text).text(text)
    report.callout(text).bullets([text]).facts({text: text}).figure(figure, text)
    report.table([text, text], [[text, Badge(text, "good")], [1234.5, None]], text)
    report.write(tmp_path / "new" / "report.html")
    page = (tmp_path / "new" / "report.html").read_text("utf-8")
    assert "<script" not in page
    assert page.count("&lt;script&gt;&#34;") == 18
    assert page.index("Verdict") < page.index("<h2")
    assert 'src="data:image/png;base64,' in page
    assert "1,234" in page
