"""The WCAG contrast of a page's text, against the pixels that are really behind it."""

import base64

# Notes each run of text that is in sight, and then makes all text see-through.
_HIDE = """() => {
  const sheet = new CSSStyleSheet();
  document.adoptedStyleSheets = [sheet];
  sheet.replaceSync("#room *, #inspector * { pointer-events: auto !important }");
  const root = document.querySelector("dialog[open]") ?? document.body;
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  const layer = (element) => element?.closest(".piece, #inspector, #room, aside, footer");
  window.runs = [];
  while (walker.nextNode()) {
    const [node, range] = [walker.currentNode, new Range()];
    const element = node.parentElement, style = getComputedStyle(element);
    range.selectNodeContents(node);
    const [box] = range.getClientRects();
    if (!box || !/[\\p{L}\\p{N}]/u.test(node.data) || !element.checkVisibility()) continue;
    // WCAG leaves out controls that cannot be used, and a dimmed card is one.
    if (element.closest(":disabled, [aria-disabled=true], .unseen")) continue;
    let opacity = 1, isDimmed = false;
    for (let each = element; each; each = each.parentElement) {
      const { opacity: own, filter } = getComputedStyle(each);
      opacity *= own;
      isDimmed ||= filter.includes("brightness");
    }
    const over = document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2);
    if (!over || isDimmed || !opacity || layer(over) !== layer(element)) continue;
    const size = parseFloat(style.fontSize);
    const isLarge = size >= 24 || (size >= 18.66 && style.fontWeight >= 700);
    const colour = element instanceof SVGElement ? style.fill : style.color;
    const name = `${element.parentElement.classList} > ${element.localName}.${element.classList}`;
    runs.push({ text: node.data, name, box, colour, opacity, needs: isLarge ? 3 : 4.5 });
  }
  sheet.replaceSync(
    "* { -webkit-text-fill-color: #0000 !important } text { fill: #0000 !important }",
  );
}"""

# The pixels that differ between the two pictures are a run's letters.
_MEASURE = """async (pictures) => {
  document.adoptedStyleSheets = [];
  const [shown, hidden] = await Promise.all(pictures.map(async (text) => {
    const bytes = Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));
    const image = await createImageBitmap(new Blob([bytes]));
    const pen = new OffscreenCanvas(image.width, image.height).getContext("2d");
    pen.drawImage(image, 0, 0);
    return pen.getImageData(0, 0, image.width, image.height);
  }));
  const pen = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  const linear = (n) => (n <= 0.04045 ? n / 12.92 : ((n + 0.055) / 1.055) ** 2.4);
  const luminance = (rgb) =>
    [0.2126, 0.7152, 0.0722].reduce((sum, weight, n) => sum + weight * linear(rgb[n] / 255), 0.05);
  const scale = shown.width / innerWidth;
  return runs.flatMap(({ text, name, box, colour, opacity, needs }) => {
    pen.clearRect(0, 0, 1, 1);
    pen.fillStyle = colour;
    pen.fillRect(0, 0, 1, 1);
    const ink = pen.getImageData(0, 0, 1, 1).data, cover = (opacity * ink[3]) / 255;
    const ratios = [];
    for (let y = Math.ceil(box.top * scale); y < box.bottom * scale - 1; y++) {
      for (let x = Math.ceil(box.left * scale); x < box.right * scale - 1; x++) {
        const at = 4 * (y * shown.width + x), ground = [...hidden.data.slice(at, at + 3)];
        // Other text may lie over this, and does not move a pixel towards this ink.
        const towards = ground.map((n, i) => (shown.data[at + i] - n) * (ink[i] - n));
        if (x >= shown.width || !(towards[0] + towards[1] + towards[2] > 0)) continue;
        const lit = luminance(ground.map((n, i) => n + (ink[i] - n) * cover)) / luminance(ground);
        ratios.push(Math.max(lit, 1 / lit));
      }
    }
    const ratio = ratios.sort((a, b) => a - b)[ratios.length >> 1];
    return ratios.length > 2 && cover ? [{ text, name, ratio, needs }] : [];
  });
}"""


def measured(page):
    """Each run of text in sight, with its median `ratio` and the ratio that it `needs`."""
    shown = page.screenshot()
    page.evaluate(_HIDE)
    pictures = [base64.b64encode(each).decode() for each in (shown, page.screenshot())]
    return page.evaluate(_MEASURE, pictures)


def too_faint(page):
    runs = measured(page)
    assert len(runs) > 3, "next to no text was found"
    faint = (run for run in runs if run["ratio"] < run["needs"])
    return {run["name"]: (run["text"][:20], round(run["ratio"], 2)) for run in faint}
