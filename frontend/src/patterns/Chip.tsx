import { Box, Group, Input, Slider } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { useState } from "react";
import { CohortFacts } from "@/form/pickers/facts";
import { Picker } from "@/form/pickers/Picker";
import { useView } from "@/results/queries";
import { Nothing } from "@/ui/states";
import type { Look, Search } from "./search";
import { ViewCard } from "./ViewCard";

interface Props {
  search: Search;
  look: Look;
  /** Those whose genes are marked. */
  patterns: number[];
}

/** One sample's genes, and any one gene against its controls. */
export function Chip({ search: { source, samples }, look, patterns }: Props) {
  const [slid, setSlid] = useState(0);
  const [sample] = useDebouncedValue(slid, 120);
  const [picked, setPicked] = useState<{ gene?: string; square?: number }>();
  const params = { ...source, ...look, patterns, sample };
  const width = Number(useView("pattern_chip", params).data?.outline.summary.width);
  return (
    <>
      <Group align="start" gap="xl">
        <Input.Wrapper
          size="xs"
          labelElement="div"
          label={`Sample ${slid + 1} of ${samples}`}
          flex="1 1 220px"
        >
          <Slider
            mt={6}
            thumbLabel="Sample"
            label={null}
            min={1}
            max={samples}
            value={slid + 1}
            onChange={(k) => setSlid(k - 1)}
          />
        </Input.Wrapper>
        <Box w={220}>
          <CohortFacts id={source.cohort}>
            <Picker
              kind="gene"
              size="xs"
              label="Gene"
              placeholder="Search, or click a square"
              value={picked?.gene ? [picked.gene] : []}
              onChange={([gene]) => setPicked(gene ? { gene } : undefined)}
            />
          </CohortFacts>
        </Box>
      </Group>
      <ViewCard
        analysis="pattern_chip"
        params={params}
        figure="chip"
        onClickPoint={(x, y) => width && setPicked({ square: Math.round(y) * width + Math.round(x) })}
      />
      {picked ? (
        <ViewCard analysis="pattern_gene" params={{ ...source, patterns, ...picked }} figure="gene" />
      ) : (
        <Nothing>Click a square to see that gene's values against the controls.</Nothing>
      )}
    </>
  );
}
