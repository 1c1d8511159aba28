// Compiled beside the recipe of docs/clients.md. Each mistake below must fail to compile.
import { medianPrice, ogive } from "./recipe.js";
import { records } from "./records.js";

export async function answers(file: Blob) {
  const histogram = await ogive.POST("/v1/histogram", { body: { data: [1, 2, null, 4], bins: 3 } });
  const counts: (number | null)[] | undefined = histogram.data?.series[0].points.count;

  const asRecords = await records.POST("/v1/histogram", { body: { data: [1, 2], format: "records" } });
  const lefts: (number | null)[] | undefined = asRecords.data?.series[0].points.map((bin) => bin.left);
  // @ts-expect-error Records are not arrays of each field.
  asRecords.data?.series[0].points.count;

  const form = new FormData();
  form.append("file", file);
  const regression = await ogive.POST("/v1/regression", {
    params: { query: { x: ["area", "neighbourhood"], y: "price" } },
    body: {},
    bodySerializer: () => form,
  });
  const slope: number | null | undefined = regression.data?.series[0].coefficients?.[1].estimate;

  // @ts-expect-error There is no such kernel.
  const refused = await ogive.POST("/v1/kde", { body: { data: [1, 2], kernel: "bell" } });
  // @ts-expect-error A histogram has no bandwidth.
  histogram.data?.series[0].bandwidth;
  // @ts-expect-error A GET needs a dataset.
  await ogive.GET("/v1/kde", { params: { query: { x: ["price"] } } });

  return { counts, first: lefts?.[0], slope, median: await medianPrice(file), problem: refused.error?.type };
}
