"""A bar chart of ratios, as SVG."""

from html import escape

TITLE = "The fastest peer's time over octad's"
WIDTH, LEFT, RIGHT, TOP, BOTTOM, ROW, BAR = 680, 250, 56, 42, 34, 24, 16
FASTER, SLOWER, INK = "#0072B2", "#E69F00", "#222"


def times(ratio: float) -> str:
    return f"{ratio:.2f}×" if ratio < 1.095 else f"{ratio:.1f}×"


def text(x: float, y: float, words: str, attributes: str = "") -> str:
    return f"<text x='{x:.1f}' y='{y:.1f}' {attributes}>{escape(words, quote=False)}</text>"


def svg(ratios: dict[str, float]) -> str:
    unit = (WIDTH - LEFT - RIGHT) / max(1.0, *ratios.values())
    level, floor = LEFT + unit, TOP + ROW * len(ratios)
    height = floor + BOTTOM
    parts = [
        f"<svg xmlns='http://www.w3.org/2000/svg' role='img' width='{WIDTH}' height='{height}'"
        f" viewBox='0 0 {WIDTH} {height}' font-family='sans-serif' font-size='13' fill='{INK}'>",
        f"<title>{TITLE}</title>",
        "<rect width='100%' height='100%' fill='white'/>",  # This keeps the text legible on a dark page.
        text(16, 24, TITLE, "font-weight='bold'"),
    ]
    for index, (label, ratio) in enumerate(ratios.items()):
        y, length, colour = TOP + ROW * index, unit * ratio, FASTER if ratio >= 1 else SLOWER
        parts += [
            text(LEFT - 8, y + BAR - 3, label, "text-anchor='end'"),
            f"<rect x='{LEFT}' y='{y}' width='{length:.1f}' height='{BAR}' fill='{colour}'/>",
            text(max(LEFT + length, level) + 6, y + BAR - 3, times(ratio)),
        ]
    parts += [
        f"<path d='M{level:.1f} {TOP - 6}V{floor}' stroke='{INK}' stroke-dasharray='4 3'/>",
        text(level, floor + 17, "1×: as fast as the peer", "text-anchor='middle'"),
        "</svg>\n",
    ]
    return "\n".join(parts)
