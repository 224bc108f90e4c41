function svgElement(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

function shapeElement({points, width, colour, filled}) {
  return svgElement("path", {d: `M${points[0]}L${points.join("L")}${filled ? "Z" : ""}`, stroke: colour,
                             "stroke-width": width, fill: filled ? colour : "none"});
}

function replayPlayer(film) {
  const last = film.frames - 1;
  const parts = film.parts.map((part) => svgElement("g", {}, ...part.shapes.map(shapeElement)));
  const readings = film.gauges.map(() => element("dd"));
  const slider = element("input", {type: "range", min: 0, max: last, value: 0, ariaLabel: "Time"});
  const clock = element("output");
  const toggle = element("button", {}, "Play");
  const speed = element("select", {ariaLabel: "Speed"},
                        ...[1, 0.25, 0.1].map((value) => element("option", {value}, `${value}×`)));

  function show(frame) {
    // A track that never changes has one value.
    const now = (track) => track[Math.min(frame, track.length - 1)];
    film.parts.forEach(({x, y, angle, scale}, index) => parts[index].setAttribute("transform",
      `translate(${now(x)} ${now(y)}) rotate(${now(angle) * 180 / Math.PI}) scale(${now(scale)})`));
    film.gauges.forEach(({values, decimals, unit}, index) => {
      readings[index].textContent = `${now(values) < 0 ? "" : "+"}${now(values).toFixed(decimals)} ${unit}`;
    });
    slider.value = frame;
    clock.textContent = `${(frame * film.frame_s).toFixed(2)} s`;
  }

  let request = null;
  function pause() {
    cancelAnimationFrame(request);
    request = null;
    toggle.textContent = "Play";
  }
  function play() {
    let frame = slider.valueAsNumber < last ? slider.valueAsNumber : 0;
    let before = null;
    toggle.textContent = "Pause";
    request = requestAnimationFrame(function tick(time) {
      frame += (time - (before ?? time)) / 1000 * speed.value / film.frame_s;
      before = time;
      show(Math.min(Math.floor(frame), last));
      if (frame >= last) pause(); else request = requestAnimationFrame(tick);
    });
  }
  toggle.onclick = () => request === null ? play() : pause();
  slider.oninput = () => {
    pause();
    show(slider.valueAsNumber);
  };
  show(0);

  return element("div", {className: "player"},
    svgElement("svg", {viewBox: `0 0 ${film.width} ${film.height}`, role: "img", "aria-label": film.title}, ...parts),
    element("dl", {}, ...film.gauges.map(({name}, index) =>
      element("div", {}, element("dt", {}, name), readings[index]))),
    element("div", {className: "controls"}, toggle, slider, clock, speed));
}

