// The loss by epoch, and whether it has settled.

const MOST_CURVE_POINTS = 400;
const CURVE = { left: 44, right: 280, top: 8, bottom: 88 };
const LEAST_GAIN = 0.002; // as a share of the highest loss, in the last third of the epochs

function lossCurve() {
  const attributes = { viewBox: "0 0 290 112", class: "loss", role: "img" };
  const element = shape("svg", { ...attributes, "aria-label": "Loss by epoch" });
  let losses = [];
  const highest = () => Math.max(0, ...losses.map(({ loss }) => loss));

  function draw() {
    const { left, right, top, bottom } = CURVE;
    const [first, last] = [losses[0]?.epoch ?? 0, losses.at(-1)?.epoch ?? 0];
    const most = highest() || 1;
    const points = losses.map(({ epoch, loss }) => {
      const across = (epoch - first) / (last - first || 1);
      return `${left + across * (right - left)},${bottom - (loss / most) * (bottom - top)}`;
    });
    const text = (x, y, anchor, words) => shape("text", { x, y, "text-anchor": anchor }, words);
    element.replaceChildren(
      shape("path", { d: `M${left},${top}V${bottom}H${right}`, class: "axis" }),
      shape("polyline", { points: points.join(" ") }),
      text(left - 4, top + 6, "end", losses.length ? tidy(Number(most.toPrecision(2))) : ""),
      text(left - 4, (top + bottom) / 2 + 4, "end", "loss"),
      text(left - 4, bottom + 2, "end", "0"),
      text(left, bottom + 16, "start", first.toLocaleString("en")),
      text((left + right) / 2, bottom + 16, "middle", "epoch"),
      text(right, bottom + 16, "end", last > first ? last.toLocaleString("en") : ""),
    );
  }

  draw();
  return {
    element,
    clear() {
      losses = [];
      draw();
    },
    add(epoch, loss) {
      if (losses.length >= MOST_CURVE_POINTS) losses = losses.filter((_, i) => i % 2 === 0);
      losses.push({ epoch, loss });
      draw();
    },
    hasSettled(since, leastEpochs) {
      const span = (losses.at(-1)?.epoch ?? 0) - since;
      if (span < leastEpochs) return false;
      const played = losses.filter(({ epoch }) => epoch > since);
      const least = (some) => Math.min(...some.map(({ loss }) => loss));
      const earlier = played.filter(({ epoch }) => epoch <= since + (2 / 3) * span);
      return least(earlier) - least(played) < LEAST_GAIN * highest();
    },
  };
}
