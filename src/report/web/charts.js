// Okabe and Ito's colours, which suit colour-blind readers, then three more.
const PALETTE = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#1c2430",
                 "#8b95a1", "#6a3d9a", "#8c6d31"];
const TEXT_COLOUR = "#1c2430";
const SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹";

function powerOfTen(exponent) {
  if (exponent === 0 || exponent === 1) return String(10 ** exponent);
  return "10" + String(exponent).replace("-", "⁻").replace(/\d/g, (digit) => SUPERSCRIPTS[digit]);
}

function tickText(value, _, ticks) {
  const compact = ticks.some((tick) => Math.abs(tick.value) >= 1e4);
  return value.toLocaleString("en", {notation: compact ? "compact" : "standard",
                                     maximumSignificantDigits: 6}).replace("K", "k");
}

function valueText(value) {
  return value.toLocaleString("en", Math.abs(value) >= 1e4 ? {maximumFractionDigits: 0}
                                                           : {maximumSignificantDigits: 5});
}

// Ticks at the powers of ten, and between them on a short axis.
function logarithmicScale() {
  return {
    type: "logarithmic",
    afterDataLimits(scale) {
      scale.min /= 1.15;
      scale.max *= 1.15;
    },
    bounds: "data",
    afterBuildTicks(scale) {
      const [low, high] = [Math.log10(scale.min), Math.log10(scale.max)];
      if (!(high - low >= 0.4)) return;
      scale.ticks = [];
      for (let exponent = Math.floor(low); exponent <= high; exponent++) {
        for (const digit of high - low < 1.2 ? [1, 1.5, 2, 3, 5, 7] : high - low < 2.5 ? [1, 2, 5] : [1]) {
          const value = Number(`${digit}e${exponent}`);
          if (value >= scale.min && value <= scale.max) scale.ticks.push({value});
        }
      }
    },
    callback(value, index, ticks) {
      if (this.max / this.min >= 10 ** 2.5) return powerOfTen(Math.round(Math.log10(value)));
      return value < 1e-3 ? value.toExponential() : tickText(value, index, ticks);
    },
  };
}

function categoryScale(categories) {
  return {
    min: -0.5, max: categories.length - 0.5, reverse: true, offset: false, autoSkip: false,
    afterBuildTicks(scale) { scale.ticks = categories.map((_, value) => ({value})); },
    callback: (value) => categories[value],
  };
}

// Round ticks, with no empty stretch up to the next one.
function endWithTheData() {
  let end;
  return {
    afterDataLimits(scale) { end = scale.max + (scale.max - scale.min) / 100; },
    afterBuildTicks(scale) {
      scale.max = Math.min(scale.max, end);
      scale.ticks = scale.ticks.filter(({value}) => value <= end);
    },
  };
}

function scaleFor(axis) {
  const {callback = tickText, autoSkip = true, ...kind} =
    axis.logarithmic ? logarithmicScale() : axis.categories.length ? categoryScale(axis.categories) : {};
  return {
    type: "linear",
    title: {display: axis.label !== "", text: axis.label},
    grid: {color: "#eceff3", borderColor: "#7b8694", tickColor: "#7b8694", tickLength: 5, offset: false},
    ticks: {callback, autoSkip, maxRotation: 0, autoSkipPadding: 14, padding: 4,
            maxTicksLimit: autoSkip ? 9 : undefined},
    ...(axis.reach.length ? {suggestedMin: Math.min(...axis.reach), suggestedMax: Math.max(...axis.reach)} : {}),
    ...kind,
  };
}

function datasetsFor(series, index) {
  const colour = PALETTE[series.colour % PALETTE.length];
  const points = (values) => values.map((y, at) => ({x: series.x[at], y}));
  const dot = series.x.length === 1 ? 3 : 0;
  const styles = {
    line: {pointRadius: dot, borderWidth: series.x.length > 1000 ? 1.4 : 2},
    faint: {pointRadius: dot, borderWidth: 1, borderColor: colour + "55", backgroundColor: colour + "55", order: 1},
    dots: {pointRadius: 3},
    steps: {stepped: "before"},
    histogram: {stepped: "before", fill: "origin", borderWidth: 1.5, backgroundColor: colour + "38"},
    labelled: {showLine: false, pointRadius: 3.5},
    // The first series stands above its row's line, and the second hangs below.
    ticks: {showLine: false, pointStyle: "line", pointRotation: 90, pointRadius: 8, borderWidth: 1.2,
            data: points(series.y.map((y) => y + (index ? 0.17 : -0.17)))},
    bars: {type: "bar", borderWidth: 0, categoryPercentage: 0.85},
  };
  const main = {label: series.name, data: points(series.y), borderColor: colour, backgroundColor: colour,
                borderWidth: 2, borderJoinStyle: "round", pointRadius: 0, clip: false,
                ...styles[series.style]};
  if (!series.low.length) return [main];
  const edge = {label: series.name, edge: true, borderWidth: 0, pointRadius: 0, pointHoverRadius: 0, order: 1};
  return [main, {...edge, data: points(series.low)},
          {...edge, data: points(series.high), fill: "-1", backgroundColor: colour + "2e"}];
}

// So that a saved picture is not transparent.
const paper = {
  id: "paper",
  beforeDraw({ctx, width, height}) {
    ctx.save();
    ctx.fillStyle = "#fff";
    ctx.fillRect(0, 0, width, height);
    ctx.restore();
  },
};

function annotate(draw) {
  return {
    id: "annotations",
    afterDatasetsDraw(chart) {
      const {ctx} = chart;
      ctx.save();
      Object.assign(ctx, {font: `12px ${Chart.defaults.font.family}`, fillStyle: TEXT_COLOUR,
                          textAlign: "left", textBaseline: "middle", lineWidth: 1});
      draw(chart);
      ctx.restore();
    },
  };
}

function strokeLine(ctx, colour, from, to) {
  ctx.strokeStyle = colour;
  ctx.beginPath();
  ctx.moveTo(...from);
  ctx.lineTo(...to);
  ctx.stroke();
}

// The labels stand in rows above the plot, so that they cover neither it nor each other.
const MARK_ROW = 15;
function drawMarks({ctx, chartArea, scales, width}, marks) {
  marks.forEach((mark, row) => {
    const x = scales.x.getPixelForValue(mark.x);
    const y = chartArea.top - MARK_ROW * (marks.length - row - 0.5);
    const room = ctx.measureText(mark.label).width;
    ctx.setLineDash([4, 3]);
    strokeLine(ctx, TEXT_COLOUR, [x, y - 5], [x, chartArea.bottom]);
    ctx.fillText(mark.label, x + 5 + room > width ? x - 5 - room : x + 5, y);
  });
}

function apart(box, other) {
  return box.left >= other.right || box.right <= other.left || box.top >= other.bottom || box.bottom <= other.top;
}

// Puts each name in the nearest free place, with a line to its point if that is far.
function drawPointNames(chart) {
  const {ctx, chartArea} = chart;
  const points = chart.data.datasets.map((_, index) => chart.getDatasetMeta(index).data[0]);
  const taken = points.map(({x, y}) => ({left: x - 6, right: x + 6, top: y - 6, bottom: y + 6}));
  const free = (box) =>
    box.left > chartArea.left + 2 && box.right < chart.width && box.top > 0 && box.bottom < chartArea.bottom &&
    taken.every((other) => apart(box, other));
  points.forEach(({x, y}, index) => {
    const name = chart.data.datasets[index].label;
    const width = ctx.measureText(name).width;
    const places = [];
    for (let reach = 9; reach < 200; reach += 9) {
      for (const degrees of [0, 180, -30, 30, -150, 150, -60, 60, -120, 120, -90, 90]) {
        const [across, down] = [Math.cos, Math.sin].map((part) => reach * part(degrees * Math.PI / 180));
        const left = across < -1 ? x + across - width : x + across;
        places.push({left, right: left + width, top: y + down - 7, bottom: y + down + 7, reach,
                     anchor: [x + across, y + down]});
      }
    }
    const along = ({anchor}) => [0.3, 0.5, 0.7, 0.9].map((share) => {
      const [left, top] = [x + share * (anchor[0] - x), y + share * (anchor[1] - y)];
      return {left, right: left, top, bottom: top};
    });
    const names = taken.slice(points.length);
    const lineIsClear = (place) => along(place).every((spot) => names.every((box) => apart(spot, box)));
    const place = places.find((box) => free(box) && lineIsClear(box)) ?? places.find(free) ?? places[0];
    taken.push({...place, left: place.left - 4, right: place.right + 4});
    if (place.reach > 9) {
      taken.push(...along(place));
      strokeLine(ctx, "#9aa3ae", [x, y], place.anchor);
    }
    ctx.fillText(name, place.left, place.anchor[1]);
  });
}

function legendFor(spec) {
  return {
    display: spec.series[0].style !== "labelled" && (spec.series.length > 1 || spec.series[0].name !== ""),
    position: "bottom",
    labels: {
      boxWidth: 14, boxHeight: spec.series[0].style === "bars" ? 10 : 2,
      filter: (item, data) => !data.datasets[item.datasetIndex].edge,
      sort: (first, second) => first.datasetIndex - second.datasetIndex,
    },
    // A band goes with its line.
    onClick(_, item, {chart}) {
      chart.data.datasets.forEach((dataset, index) => {
        if (dataset.label === item.text) chart.setDatasetVisibility(index, item.hidden);
      });
      chart.update();
    },
  };
}

function tooltipFor(spec) {
  const describe = (axis, value) =>
    axis.categories.length ? axis.categories[Math.round(value)] : `${axis.label}: ${valueText(value)}`;
  return {
    filter: (item) => !item.dataset.edge,
    callbacks: {
      title: (items) => items[0]?.dataset.label ?? "",
      label: ({raw}) => [describe(spec.x, raw.x), describe(spec.y, raw.y)],
    },
  };
}

function drawChart(canvas, spec) {
  const style = spec.series[0].style;
  const trimmed = style !== "labelled" && style !== "bars" && !spec.x.logarithmic;
  const scales = {x: {...scaleFor(spec.x), ...(trimmed ? endWithTheData() : {})}, y: scaleFor(spec.y)};
  if (style === "bars") {
    Object.assign(scales.x, {stacked: true, max: Math.max(...spec.x.reach)});
    scales.y.stacked = true;
    scales.y.grid.display = false;
  }
  Chart.defaults.color = TEXT_COLOUR;
  Chart.defaults.font.family = getComputedStyle(canvas).fontFamily;
  new Chart(canvas, {
    type: "line",
    data: {datasets: spec.series.flatMap(datasetsFor)},
    options: {
      scales,
      indexAxis: style === "bars" ? "y" : "x",
      animation: false,
      maintainAspectRatio: false,
      // Sharp enough to print.
      devicePixelRatio: Math.max(2, window.devicePixelRatio),
      layout: {padding: {top: 4 + MARK_ROW * spec.marks.length, right: style === "labelled" ? 44 : 8}},
      interaction: {mode: "nearest", intersect: style === "bars"},
      elements: {point: {hoverRadius: style === "ticks" ? 8 : 5}},
      plugins: {legend: legendFor(spec), tooltip: tooltipFor(spec)},
    },
    plugins: [paper, annotate((chart) => style === "labelled" ? drawPointNames(chart) : drawMarks(chart, spec.marks))],
  });
}

