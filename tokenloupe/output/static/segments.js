// Redraws a cut text after a key, for the Split tab and the live report. A key changes few segments, and each segment
// that the browser must parse or style again delays the paint.

/** @type {WeakMap<Element, string[]>} The HTML of the segments that each text shows. */
const shownSegments = new WeakMap();

/**
 * @param {Element} text It has `data-live`, so its stripes are set here. `:nth-child` would restyle them all at each key.
 * @param {string[]} are The HTML of each segment.
 */
function showSegments(text, are) {
  const were = shownSegments.get(text) ?? [];
  shownSegments.set(text, are);
  const shared = Math.min(were.length, are.length);
  let [head, tail] = [0, 0];
  while (head < shared && were[head] === are[head]) head++;
  while (head + tail < shared && were.at(-1 - tail) === are.at(-1 - tail)) tail++;
  const segments = text.children;
  while (segments.length > head + tail) segments[head].remove();
  const added = are.slice(head, are.length - tail).join("");
  if (head) segments[head - 1].insertAdjacentHTML("afterend", added);
  else text.insertAdjacentHTML("afterbegin", added);

  // One segment more or fewer turns the stripes on one side of it. The longer side keeps its own.
  const step = head >= tail ? 1 : -1;
  const first = step > 0 ? head : are.length - tail - 1;
  let isStrong = !segments[first - step]?.hasAttribute("data-strong");
  for (let index = first; index >= 0 && index < are.length; index += step, isStrong = !isStrong) {
    const isOld = index < head || index >= are.length - tail;
    if (isOld && segments[index].hasAttribute("data-strong") === isStrong) break;
    segments[index].toggleAttribute("data-strong", isStrong);
  }
}
