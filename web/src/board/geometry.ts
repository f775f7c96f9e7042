/** Where squares are on a board as it is drawn. */

import type { Side } from "../types";

export class Geometry {
  constructor(
    readonly size: number,
    readonly bottom: Side,
  ) {}

  /** Columns and rows count from the top left. */
  squareAt(column: number, row: number): string | undefined {
    const last = this.size - 1;
    if (Math.min(column, row) < 0 || Math.max(column, row) > last) return undefined;
    const [file, rank] = this.bottom === "white" ? [column, last - row] : [last - column, row];
    return `${String.fromCharCode(97 + file)}${rank + 1}`;
  }

  place(square: string): [column: number, row: number] {
    const file = square.charCodeAt(0) - 97;
    const rank = Number(square.slice(1)) - 1;
    const last = this.size - 1;
    return this.bottom === "white" ? [file, last - rank] : [last - file, rank];
  }

  squares(): string[] {
    const { size } = this;
    return Array.from(
      { length: size * size },
      (_, index) => this.squareAt(index % size, Math.floor(index / size)) ?? "",
    );
  }
}
