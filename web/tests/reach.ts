// Finds the controls that a user cannot get at: covered by something else, cut off, or past the edge of the screen.

import type { Page } from "playwright-core";

export const SIZES = [
  { width: 390, height: 720 },
  { width: 915, height: 412 },
  { width: 960, height: 600 },
  { width: 1024, height: 768 },
  { width: 1440, height: 900 },
];

/** What is wrong at each of the sizes. With a menu open, only its own entries count. */
export async function faultsAtEachSize(page: Page, where: string) {
  const faults: string[] = [];
  for (const size of SIZES) {
    await page.setViewportSize(size);
    const found = await page.evaluate(findFaults);
    faults.push(...found.map((fault) => `${where} at ${size.width}x${size.height}: ${fault}`));
  }
  return faults;
}

/** Runs in the page. */
async function findFaults() {
  const CONTROLS = "a[href], button, input, select, summary, [role=separator]";
  /** Where code is read. A few lines of it must fit. */
  const LISTINGS = ".cm-scroller, .diff-scroller, .wave-code, .graph, .paired";
  const FEWEST_PIXELS = 60;
  /** How far inside its left and right edges a control must still be hit. */
  const INSET = 4;

  await new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn)));
  const root = document.documentElement;
  const ancestors = (element: Element): Element[] =>
    element.parentElement ? [element.parentElement, ...ancestors(element.parentElement)] : [];

  /** Only as a user could scroll, and would think of: sideways only in code. */
  function scrollTo(element: Element) {
    const around = ancestors(element);
    for (const box of around) box.scrollTo(0, 0);
    element.scrollIntoView({ block: "center", inline: "nearest" });
    for (const box of around) {
      if (getComputedStyle(box).overflowY === "hidden") box.scrollTop = 0;
      if (!box.matches(LISTINGS)) box.scrollLeft = 0;
    }
  }

  function controlFault(control: Element) {
    const { left, right, top, bottom } = [...control.getClientRects()].find((box) => box.width > 0) ?? new DOMRect();
    for (const x of [left + INSET, (left + right) / 2, right - INSET]) {
      const hit = document.elementFromPoint(x, (top + bottom) / 2);
      if (!hit) return "is off the screen";
      if (!control.contains(hit) && !control.closest("label")?.contains(hit)) return `is hidden by ${describe(hit)}`;
    }
    return undefined;
  }

  function listingFault(listing: Element) {
    const clipping = ancestors(listing).filter((box) => getComputedStyle(box).overflowY !== "visible");
    const boxes = [listing, ...clipping].map((box) => box.getBoundingClientRect());
    const top = Math.max(0, ...boxes.map((box) => box.top));
    const height = Math.min(innerHeight, ...boxes.map((box) => box.bottom)) - top;
    return height < FEWEST_PIXELS ? `shows only ${Math.round(height)} pixels` : undefined;
  }

  function describe(element: Element) {
    const name = element.getAttribute("aria-label") ?? element.textContent.trim().slice(0, 30);
    return `${[element.localName, ...element.classList].join(".")} "${name}"`;
  }

  const scope = document.querySelector(".menu-list") ?? document;
  const faults = root.scrollWidth > root.clientWidth ? [`the page is ${root.scrollWidth} pixels wide`] : [];
  for (const element of scope.querySelectorAll(`${CONTROLS}, ${LISTINGS}`)) {
    if (!element.checkVisibility({ visibilityProperty: true }) || element.closest("[inert]")) continue;
    scrollTo(element);
    const fault = element.matches(LISTINGS) ? listingFault(element) : controlFault(element);
    if (fault) faults.push(`${describe(element)} ${fault}`);
  }
  return faults;
}
