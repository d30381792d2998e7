// The server's map of the heap, for the timeline and the memory view.
import { BLUE, VERMILION } from "../colours";
import type { Step } from "./Plot";

/** Each text has a number for each column. */
export interface HeapMap {
  rows: { rank: number; last_rank: number; bytes: string }[];
  total: { from_s: number; to_s: number; user_bytes: string; mpi_bytes: string }[];
}

export const HEAP_LAYERS = [
  { label: "the program's", colour: BLUE },
  { label: "MPI's", colour: VERMILION },
];

export const numbersOf = (text: string): number[] => text.split(" ").map(Number);

export function heapSteps(map: HeapMap): Step[] {
  const { from_s, to_s, user_bytes, mpi_bytes } = map.total[0];
  const [user, mpi] = [numbersOf(user_bytes), numbersOf(mpi_bytes)];
  const timeAt = (column: number) => from_s + ((to_s - from_s) * column) / user.length;
  return user.map((own, at) => ({ from: timeAt(at), to: timeAt(at + 1), values: [own, mpi[at]] }));
}
