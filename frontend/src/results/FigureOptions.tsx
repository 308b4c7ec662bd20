import { Box, Button, Checkbox, Flex, Input, Stack, Text } from "@mantine/core";
import type { ReactNode } from "react";
import type { FigureMeta } from "@/figure/appearance";
import { placeErrors } from "@/form/errors";
import { SchemaFields } from "@/form/SchemaForm";
import { useSchema } from "@/form/useSchema";
import { Loaded } from "@/ui/states";
import type { Styling } from "./useFigureStyle";

const SWITCHES = ["bands", "censor_marks", "at_risk"];

const LEFT_TO_THE_LAYOUT = "x_label y_label x_min x_max x_step y_min y_max y_step width height".split(" ");
const HINTS = {
  ...Object.fromEntries(LEFT_TO_THE_LAYOUT.map((name) => [name, { "x-placeholder": "Automatic" }])),
  title: { "x-wide": true },
  black_and_white: { "x-wide": true },
};

/** The options beside the figure that they change. */
export function FigureOptions({
  meta,
  styling,
  children,
}: {
  meta: FigureMeta;
  styling: Styling;
  children: ReactNode;
}) {
  const { style, error, change, changeRemark } = styling;
  const schema = useSchema("FigureStyle", HINTS);
  return (
    <Flex gap="xl" align="start" direction={{ base: "column", md: "row" }}>
      <Stack flex={{ md: 1 }} w="100%" miw={0} pos={{ md: "sticky" }} top={76}>
        {children}
      </Stack>
      <Stack w={{ base: "100%", md: 420 }} style={{ "--least-field": "160px" }}>
        {meta.remarks.length > 0 && (
          <Stack gap="xs" role="group" aria-label="Print on the plot">
            <Box>
              <Text size="sm" fw={500}>
                Print on the plot
              </Text>
              <Input.Description>Drag printed text to move it.</Input.Description>
            </Box>
            {meta.remarks.map(({ key, label, shown }) => (
              <Checkbox
                key={key}
                label={label}
                checked={style.remarks?.[key]?.shown ?? shown}
                onChange={({ target }) => changeRemark(key, { shown: target.checked })}
              />
            ))}
          </Stack>
        )}
        <Loaded query={schema} height={400}>
          {(field) => (
            <SchemaFields
              field={field}
              values={style}
              onChange={change}
              errors={placeErrors(field, style, error)}
              omit={["remarks", ...SWITCHES.filter((name) => !meta.has.includes(name))]}
            />
          )}
        </Loaded>
        <Button variant="default" onClick={() => change({})}>
          Reset all options
        </Button>
      </Stack>
    </Flex>
  );
}
