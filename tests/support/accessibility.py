"""Checks of a page against WCAG's figures for the size of targets and the contrast of text."""

_SMALL_TARGETS = """() => [
  ...document.querySelectorAll("button, select, input, summary, a:not(p a, dd a), [tabindex]"),
]
  .map((node) => node.closest("label") ?? node)
  .filter((node) => {
    const { width, height } = node.getBoundingClientRect();
    return width > 0 && Math.min(width, height) < 43.9;
  })
  .map((node) => node.outerHTML.slice(0, 80))"""

# For each piece of text: the text, the colour behind it, and its own colour over that.
_TEXT_COLOURS = """() => {
  const context = document.createElement("canvas").getContext("2d", { willReadFrequently: true });
  const paint = (colour, opacity) => {
    Object.assign(context, { fillStyle: colour, globalAlpha: opacity }).fillRect(0, 0, 1, 1);
    return [...context.getImageData(0, 0, 1, 1).data.slice(0, 3)];
  };
  const hasText = (node) => [...node.childNodes].some((child) => child.nodeType === 3 && child.data.trim());
  return [...document.body.querySelectorAll("*")]
    .filter((node) => hasText(node) && node.checkVisibility() && !node.closest(":disabled"))
    .map((node) => {
      const chain = [];
      for (let each = node; each; each = each.parentElement) chain.unshift(getComputedStyle(each));
      let [opacity, behind] = [1, paint("white", 1)];
      for (const style of chain) behind = paint(style.backgroundColor, (opacity *= style.opacity));
      return [node.textContent, behind, paint(chain.at(-1).color, opacity)];
    });
}"""


def small_targets(page):
    """Returns the controls that are under 44 px either way."""
    return page.evaluate(_SMALL_TARGETS)


def text_contrasts(page):
    """Returns each text on the page with its contrast ratio."""
    found = []
    for text, *colours in page.evaluate(_TEXT_COLOURS):
        dark, light = sorted(map(_luminance, colours))
        found.append((text, (light + 0.05) / (dark + 0.05)))
    return found


def _luminance(colour):
    linear = [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in (n / 255 for n in colour)]
    return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]
