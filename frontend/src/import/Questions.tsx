import { Flex, Radio, Select } from "@mantine/core";
import type { Schemas } from "@/api/client";
import { Panel } from "@/ui/Page";
import type { Reading } from "./useReading";

const MOST_RADIOS = 7;

export function Questions({ questions, reading }: { questions: Schemas["Question"][]; reading: Reading }) {
  if (questions.length === 0) return null;
  return (
    <Panel
      title="Questions"
      description="The files can be read in more than one way. Where one is likelier, it is already chosen."
    >
      {questions.map(({ id, text, choices, answer }) => {
        const shared = { label: text, value: reading.answers[id] ?? answer ?? null };
        return choices.length > MOST_RADIOS ? (
          <Select
            key={id}
            {...shared}
            data={[...new Set(choices)]}
            searchable
            placeholder="Choose"
            onChange={(choice) => choice && reading.answer(id, choice)}
          />
        ) : (
          <Radio.Group key={id} {...shared} onChange={(choice) => reading.answer(id, choice)}>
            <Flex
              gap="xs"
              columnGap="xl"
              mt={4}
              wrap="wrap"
              direction={choices.join("").length > 50 ? "column" : "row"}
            >
              {choices.map((choice) => (
                <Radio key={choice} value={choice} label={choice} />
              ))}
            </Flex>
          </Radio.Group>
        );
      })}
    </Panel>
  );
}
