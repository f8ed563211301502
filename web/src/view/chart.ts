// Shows a plot, and reads its values out under the pointer or the arrow keys.

import { element, fill, remark } from "./dom";
import { type Drawing, draw } from "./drawing";
import { legendOf } from "./names";
import { swatch } from "./palette";
import { markAt, type Plot } from "./plots";

export class Chart {
  private readonly surface = element("div", { class: "plot", tabindex: "0", role: "img" });
  private readonly readout = element("div", { class: "readout", "aria-live": "polite" });
  private readonly legend = element("div", { class: "legend" });
  private readonly key = element("div", { class: "key" }, this.readout, this.legend);
  private readonly remarks = element("div");
  private plot: Plot | undefined;
  private names: string[] = [];
  private drawing: Drawing | undefined;
  /** Every place at which some curve has a point, and the index of the one being read. */
  private xs: number[] = [];
  private reading = -1;
  private size = { width: 0, height: 0 };

  constructor(private readonly parent: HTMLElement) {
    const { surface } = this;
    // Asking for the size at each drawing would lay the page out twice.
    new ResizeObserver(() => {
      if (!surface.clientWidth) return;
      this.size = { width: surface.clientWidth, height: surface.clientHeight };
      this.redraw();
    }).observe(surface);
    surface.addEventListener("keydown", (event) => this.onKey(event));
    surface.addEventListener("pointerdown", (event) => this.onPointer(event));
    surface.addEventListener("pointermove", (event) => this.onPointer(event));
    surface.addEventListener("mouseleave", () => this.read(-1));
    surface.addEventListener("blur", () => this.read(-1));
  }

  show(plot: Plot | undefined): void {
    this.plot = plot;
    if (!plot) {
      fill(this.parent, []);
      return;
    }
    if (!this.surface.isConnected) this.parent.append(this.surface, this.key, this.remarks);
    this.xs = plot.places;
    this.names = legendOf(plot.curves);
    this.key.style.minHeight = "";
    const help = "The left and right arrow keys read its values, which are also in the table.";
    this.surface.setAttribute(
      "aria-label",
      `Chart. ${plot.title}: ${this.names.join("; ")}. ${help}`,
    );
    const entries = plot.curves.map(({ series }, index) =>
      element("span", {}, swatch(series), element("bdi", {}, this.names[index])),
    );
    fill(this.legend, entries);
    fill(this.remarks, plot.remarks.map(remark));
    this.redraw();
  }

  private redraw(): void {
    const { plot, xs, size } = this;
    this.read(-1);
    this.drawing =
      plot && xs.length && size.width ? draw(plot, size.width, size.height) : undefined;
    fill(this.surface, [this.drawing?.picture]);
  }

  private read(index: number): void {
    const { plot, drawing } = this;
    if (index === this.reading || !plot || !drawing) return;
    this.reading = index;
    const x = this.xs[index];
    drawing.point(x);
    const readings = plot.curves.flatMap((curve, place) => {
      const reading = markAt(curve, x);
      return reading ? [{ ...reading, label: this.names[place], series: curve.series }] : [];
    });
    const lines = readings.flatMap(({ place, text, interval, label, series }, line) => [
      place !== readings[line - 1]?.place && element("strong", {}, place),
      element(
        "div",
        {},
        swatch(series),
        element("bdi", {}, label),
        element("b", {}, ` ${text} `),
        interval ? element("small", {}, `${interval[2]} `) : undefined,
      ),
    ]);
    fill(this.readout, lines);
    // If the room were given back on blur, the page would move under the click that caused it.
    if (lines.length) this.key.style.minHeight = `${this.key.getBoundingClientRect().height}px`;
  }

  private onKey(event: KeyboardEvent): void {
    const last = this.xs.length - 1;
    const moves: Record<string, number> = {
      ArrowLeft: Math.max(this.reading - 1, 0),
      ArrowRight: Math.min(this.reading + 1, last),
      Home: 0,
      End: last,
      Escape: -1,
    };
    const next = moves[event.key];
    if (next === undefined || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    this.read(next);
  }

  private onPointer({ clientX }: PointerEvent): void {
    const { drawing, xs } = this;
    if (!drawing) return;
    const pointer = clientX - this.surface.getBoundingClientRect().left;
    const distance = (index: number) => Math.abs(drawing.x(xs[index] ?? 0) - pointer);
    this.read(
      xs.reduce((nearest, _, index) => (distance(index) < distance(nearest) ? index : nearest), 0),
    );
  }
}
