/** Numbers and names as people read them. */

import type { DrawnPiece, MenuGame, Side } from "./types";

/** Never rounds a possibility to 0% or a doubt to 100%. */
export function percent(chance: number): string {
  if (chance > 1e-9 && chance < 0.005) return "<1%";
  if (chance >= 0.995 && chance < 1 - 1e-9) return ">99%";
  // Rounded, 62.5% and 37.5% would add up to 101%.
  const halves = Math.round(200 * chance);
  return `${Math.abs(200 * chance - halves) < 1e-6 ? halves / 2 : Math.round(100 * chance)}%`;
}

export function degrees(phase: number): string {
  return `${(Math.round((phase * 180) / Math.PI) + 360) % 360}°`;
}

export function capital(text: string): string {
  // A backend's name or a move stays as it is.
  return /^(sim |\w+:\w|[a-p]\d)/.test(text) ? text : text.charAt(0).toUpperCase() + text.slice(1);
}

export function counted(count: number, thing: string): string {
  return `${count.toLocaleString("en")} ${thing}${count === 1 ? "" : "s"}`;
}

export function gameTitle(name: string): string {
  if (name === "checkers") return "Quantum checkers";
  return name === "eigen-chess" ? "EigenChess" : capital(name.replace(/-chess$/, " chess"));
}

export const KINDS: Record<string, string> = {
  P: "pawn",
  N: "knight",
  B: "bishop",
  R: "rook",
  Q: "queen",
  K: "king",
};

export function kindOf({ glyph, letter }: Pick<DrawnPiece, "glyph" | "letter">): string {
  if (glyph === "●") return "man";
  if (glyph === "♛" && letter.toUpperCase() !== "Q") return "crowned man";
  return KINDS[letter.toUpperCase()] ?? "piece";
}

/** The squares that a move or a label names. */
export function squaresIn(text: string): string[] {
  return text.replace(/@.*/, "").match(/[a-p]\d+/g) ?? [];
}

export function other(side: Side): Side {
  return side === "white" ? "black" : "white";
}

/** Who plays a side, by the name that the game's record has for them. */
export function playerName(agent: string | null, about?: MenuGame): string {
  if (!agent || agent === "human") return "a guest";
  return about?.agents.find(([name]) => name === agent)?.[1] ?? agent;
}
