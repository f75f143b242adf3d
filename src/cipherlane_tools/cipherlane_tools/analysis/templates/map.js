// SPDX-FileCopyrightText: The Cipherlane authors
// SPDX-License-Identifier: Apache-2.0
// Draws what zone_map.py wrote. Names only ever reach the page through textContent.
(() => {
  "use strict";
  const MOST_ROWS = 200;
  const MOST_LABELS = 30;
  const MOMENT_MS = 100;
  const LANE_M = 12; // a narrower zone gets a wide outline, or its colour would not show

  const part = (name) => document.getElementById(`map-${name}`);
  const data = JSON.parse(part("data").textContent);
  const [view, slider, layerChoice, focusChoice] = ["view", "time", "layer", "focus"].map(part);
  const [width, height] = data.size;

  function add(parent, tag, attributes = {}, text = "") {
    const element = document.createElementNS(parent.namespaceURI, tag);
    for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
    element.textContent = text;
    return parent.appendChild(element);
  }

  // The map's y runs north, and SVG's down.
  const point = (x, y) => `${x} ${height - y}`;
  const disc = (rsu) => ({ cx: rsu.at[0], cy: height - rsu.at[1], r: rsu.range });

  // A path of zero-length strokes. With `cell`, at most one in each square of that size.
  function dots(moments, cell = 0) {
    const found = new Map();
    for (const steps of moments) {
      for (let i = 0; i < steps.length; i += 2) {
        const [x, y] = [steps[i] * data.step, steps[i + 1] * data.step];
        const key = cell ? Math.round(x / cell) * 4096 + Math.round(y / cell) : i;
        found.set(key, `M${point(x, y)}h0`);
      }
    }
    return [...found.values()].join("");
  }

  // Twice the area over the perimeter, which for a strip is its width.
  function breadth(polygon) {
    let [doubleArea, perimeter] = [0, 0];
    polygon.forEach(([x, y], i) => {
      const [nextX, nextY] = polygon[(i + 1) % polygon.length];
      doubleArea += x * nextY - nextX * y;
      perimeter += Math.hypot(nextX - x, nextY - y);
    });
    return Math.abs(doubleArea) / perimeter;
  }

  function colour(layer, value) {
    if (value === null) return "";
    const share = Math.min(Math.max(value / layer.top, 0), 1);
    const at = (layer.reversed ? 1 - share : share) * (data.ramp.length - 1);
    const below = Math.min(Math.floor(at), data.ramp.length - 2);
    const channel = (stop, i) => parseInt(data.ramp[stop].substr(1 + 2 * i, 2), 16);
    const mix = (i) => channel(below, i) + (at - below) * (channel(below + 1, i) - channel(below, i));
    return `rgb(${[0, 1, 2].map((i) => Math.round(mix(i)))})`;
  }

  add(view, "path", { class: "roads", d: dots([...data.vehicles, ...data.unequipped], Math.max(width, height) / 250) });
  const zones = data.rsus.flatMap((rsu, index) => {
    add(add(view, "clipPath", { id: `map-range-${index}` }), "circle", disc(rsu));
    add(view, "circle", { class: "range", ...disc(rsu) });
    const group = add(view, "g", { "clip-path": `url(#map-range-${index})` });
    group.onclick = () => {
      focusChoice.selectedIndex = focusChoice.selectedIndex === index + 1 ? 0 : index + 1;
      focus();
    };
    return rsu.zones.map((zone) => {
      const corners = zone.polygon?.map(([x, y]) => point(x, y)).join(" ");
      const shape = corners ? add(group, "polygon", { points: corners }) : add(group, "circle", disc(rsu));
      shape.classList.add("zone");
      shape.classList.toggle("lane", Boolean(corners) && breadth(zone.polygon) < LANE_M);
      return { rsu, name: zone.name, shape, tip: add(shape, "title"), cells: [] };
    });
  });
  const unequipped = ["vehicles", "vehicles hollow"].map((kind) => add(view, "path", { class: kind }));
  const vehicles = add(view, "path", { class: "vehicles", id: "map-vehicles" });
  const markers = add(view, "g", { class: "markers" });
  let columns = []; // the two layers whose values are listed

  // Markers and the scale keep their size on the screen, so they follow the view.
  function place() {
    const metresAPixel = 1 / view.getScreenCTM().a;
    const chosen = data.rsus[focusChoice.selectedIndex - 1];
    const labelled = data.rsus.length <= MOST_LABELS * Math.min(1, view.clientWidth / 700);
    markers.replaceChildren();
    for (const rsu of data.rsus) {
      const marker = add(markers, "g", { transform: `translate(${point(...rsu.at)}) scale(${metresAPixel})` });
      add(marker, "path", { d: "M0 -7L6 4H-6Z" });
      if (labelled || rsu === chosen) add(marker, "text", { x: 9, y: -8 }, rsu.name);
    }
    const power = 10 ** Math.floor(Math.log10(120 * metresAPixel));
    const metres = [5, 2, 1].map((n) => n * power).find((n) => n <= 120 * metresAPixel);
    part("scale").textContent = `${metres.toLocaleString("en")} m`;
    part("scale").style.width = `${metres / metresAPixel}px`;
  }

  function focus() {
    const chosen = data.rsus[focusChoice.selectedIndex - 1];
    const reach = chosen && chosen.range * 1.05;
    const box = chosen
      ? [point(chosen.at[0] - reach, chosen.at[1] + reach), 2 * reach, 2 * reach]
      : [0, 0, width, height];
    view.setAttribute("viewBox", box.join(" "));

    const table = part("values");
    table.replaceChildren();
    const heading = add(add(table, "thead"), "tr");
    columns = [...new Set([layerChoice.selectedIndex, 0, 1])].slice(0, 2).sort();
    for (const label of ["Zone", ...columns.map((i) => data.layers[i].label)]) add(heading, "th", {}, label);
    for (const zone of zones) zone.cells = [];
    const listed = zones.filter((zone) => !chosen || zone.rsu === chosen).slice(0, MOST_ROWS);
    for (const zone of listed) {
      const row = add(table, "tr");
      add(row, "th", {}, chosen || data.rsus.length === 1 ? zone.name : `${zone.rsu.name} / ${zone.name}`);
      zone.cells = columns.map(() => add(row, "td"));
    }
    place();
    show();
  }

  function show() {
    const moment = slider.valueAsNumber;
    const layer = data.layers[layerChoice.selectedIndex];
    part("clock").textContent = data.times[moment];
    part("top").textContent = layer.top;
    const stops = layer.reversed ? [...data.ramp].reverse() : data.ramp;
    part("ramp").style.background = `linear-gradient(to right, ${stops})`;
    zones.forEach((zone, index) => {
      const values = data.layers.map((each) => each.values[moment][index] ?? "n/a");
      zone.shape.style.color = colour(layer, layer.values[moment][index]);
      const lines = data.layers.map((each, i) => `${each.label}: ${values[i]}`);
      zone.tip.textContent = [`${zone.rsu.name} / ${zone.name}`, ...lines].join("\n");
      zone.cells.forEach((cell, i) => (cell.textContent = values[columns[i]]));
    });
    vehicles.setAttribute("d", dots(data.vehicles.slice(moment, moment + 1)));
    for (const path of unequipped) path.setAttribute("d", dots(data.unequipped.slice(moment, moment + 1)));
  }

  let player = null;
  part("play").onclick = () => {
    const advance = () => {
      slider.value = (slider.valueAsNumber + 1) % data.times.length;
      show();
    };
    player = player ? clearInterval(player) : setInterval(advance, MOMENT_MS);
    part("play").textContent = player ? "Pause" : "Play";
  };
  slider.oninput = show;
  focusChoice.onchange = layerChoice.onchange = focus;
  addEventListener("resize", place);
  focus();
})();
