import pytest


def page(body):
    return f"<h1>T</h1><h2>M</h2>{body}"


@pytest.mark.parametrize(
    ("body", "text"),
    [
        ("10<sup>5</sup> 91.3<sub>0.2</sub> 2<sup>n+1</sup>3", "10^5 91.3_0.2 2^{n+1}3"),
        ('10<span style="vertical-align: super">5</span> 9<small>1</small>', "10^5 9 1"),
        ("<math><msup><mn>10</mn><mn>5</mn></msup></math>", "10^5"),
        ("<math><mn>2</mn><mfrac><mn>3</mn><mn>8</mn></mfrac></math>", "2 3/8"),
        ("<math><msqrt><mi>a</mi><mo>+</mo><mn>1</mn></msqrt></math>", "√(a+1)"),
        (
            '<math><semantics><mi>x</mi><annotation encoding="application/x-tex">x_1</annotation>'
            "</semantics></math>",
            "$x_1$",
        ),
        (r'<script type="math/tex">\frac{1}{2}</script><script>no()</script>', r"$\frac{1}{2}$"),
        ('0.<span hidden>9</span><span style="display: none">9</span>1', "0.1"),
        ("<del>5</del>10", "(struck out: 5) 10"),
        ("<svg><text>axis</text><foreignObject>A prompt.</foreignObject></svg>", "A prompt."),
        (
            '<table><tr><td>A<td><i class="fa fa-check"></i><td><td><img src="n.png" alt="no">',
            "| A | ✓ |  | no |",
        ),
        (
            '<span class="ltx_tabular"><span class="ltx_tr"><span class="ltx_td ltx_colspan_2">1'
            '</span><span class="ltx_td">2</span></span></span>',
            "| 1 |  | 2 |",
        ),
    ],
)
def test_text(read, body, text):
    paper = read("p.html", page(body))
    assert (paper.sections[0].text, paper.unread) == (text, ())


@pytest.mark.parametrize(
    "body",
    [
        '<figure class="ltx_table"><img src="x/scores.png" alt="Refer to caption"></figure>',
        '<img class="equation" src="scores.png">',
        '<iframe src="scores.png"></iframe>',
    ],
)
def test_what_is_not_read_is_named(read, body):
    paper = read("p.html", page(f'<img src="logo.png">Text. {body}'))
    assert [sentence.rpartition(": ")[2] for sentence in paper.unread] == ["scores.png."]
    assert "(not read: scores.png)" in paper.text
