import { Box, Flex } from "@mantine/core";
import { useParams } from "@tanstack/react-router";
import { Calculator } from "lucide-react";
import { useMemo, useState } from "react";
import { bodyOf, byId, http } from "@/api/client";
import { usePlotly } from "@/figure/Plot";
import { SchemaForm } from "@/form/SchemaForm";
import type { Values } from "@/form/schema";
import { TextLink } from "@/ui/links";
import { Page, Panel } from "@/ui/Page";
import { Empty, Loaded } from "@/ui/states";
import { type Estimate, Prediction } from "./Prediction";
import { patientForm, patientRequest } from "./patientForm";
import { type Model, useModel } from "./queries";

export function CalculatorPage() {
  const params = useParams({ from: "/_account/projects/$projectId/models/$modelId/calculator" });
  usePlotly();
  return (
    <Loaded query={useModel(params.modelId)} height={240}>
      {(model) => (
        <Page
          title="Calculator"
          description="One patient's predicted outcome. Nothing that you enter is stored."
          parents={
            <TextLink to="/projects/$projectId/models/$modelId" params={params}>
              {model.name}
            </TextLink>
          }
        >
          <Patient model={model} />
        </Page>
      )}
    </Loaded>
  );
}

function Patient({ model: { id, card } }: { model: Model }) {
  const field = useMemo(() => patientForm(card), [card]);
  const [values, setValues] = useState<Values>({});
  const [last, setLast] = useState<{ of: Values; estimate: Estimate }>();

  async function calculate(given: Values) {
    const { body, asked } = patientRequest(card, given);
    const {
      times,
      samples: [sample],
    } = await bodyOf(http.POST("/models/{id}/scores", { ...byId(id), body }));
    setLast(sample && { of: given, estimate: { times, asked, sample } });
  }

  return (
    <Flex gap="md" align={{ md: "start" }} direction={{ base: "column", md: "row" }}>
      <Box w={{ md: 400 }} style={{ "--least-field": "150px" }}>
        <Panel title="Patient">
          <SchemaForm
            readOnly
            field={field}
            values={values}
            onChange={setValues}
            action="Calculate"
            submit={calculate}
          />
        </Panel>
      </Box>
      <Box flex={{ md: 1 }} miw={0}>
        {/* A prediction never stands beside values that it was not made from. */}
        {last?.of === values ? (
          <Prediction card={card} {...last.estimate} />
        ) : (
          <Empty
            icon={<Calculator />}
            title="No prediction yet"
            description="Enter the patient's values, and press Calculate."
          />
        )}
      </Box>
    </Flex>
  );
}
