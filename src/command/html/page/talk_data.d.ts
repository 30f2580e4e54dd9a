// The figures of core/analysis/talk.h.

type Measure = "bytes" | "messages";
interface Pair extends Record<Measure | "from" | "to" | "share", number> {
  mean?: number;
  shades: Record<Measure, number>;
}

type SizeClass = Record<"least" | "under" | "count" | "bytes" | "count_share" | "bytes_share", number>;
interface Histogram {
  operation: string;
  count: number;
  bytes: number;
  mean?: number;
  classes: SizeClass[]; // the same ones in every histogram
}

interface Talk extends Record<Measure | "ranks" | "cell_ranks" | "pair_ranks", number> {
  most: Record<Measure, number>; // in a cell
  cells: Pair[];
  busiest: Pair[];
  histograms: Histogram[];
}
