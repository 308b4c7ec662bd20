import { Button, Group, Stack } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useEffect, useRef } from "react";
import { Failure } from "@/ui/states";
import { ErrorsContext } from "./context";
import { type Errors, placeErrors } from "./errors";
import { Properties } from "./fields/ObjectField";
import classes from "./form.module.css";
import type { FieldOf, Values } from "./schema";

interface FieldsProps {
  /** From `readSchema`. */
  field: FieldOf<"object">;
  values: Values;
  onChange: (values: Values) => void;
  /** Properties that the page sets itself. */
  omit?: string[];
}

/** The controls for a schema. Pickers of columns need a `CohortFacts` or a `FactsContext` around them. */
export function SchemaFields({
  field,
  values,
  onChange,
  omit,
  errors = {},
}: FieldsProps & { errors?: Errors }) {
  const unplaced = errors[""] ?? omit?.map((name) => errors[name]).find(Boolean);
  return (
    <ErrorsContext value={errors}>
      <Properties
        field={field}
        path=""
        value={values}
        onChange={(next) => onChange(next as Values)}
        omit={omit}
      />
      <Failure error={unplaced} />
    </ErrorsContext>
  );
}

interface FormProps extends FieldsProps {
  action: string;
  submit: (values: Values) => Promise<unknown>;
  /** Where the values stand in the request, so that a refusal's faults find their controls. */
  within?: (string | number)[];
  /** Nothing is stored by submitting it. */
  readOnly?: boolean;
  /** Beside the button. */
  children?: ReactNode;
}

/** The same with a button, and the service's refusals beside their fields. */
export function SchemaForm({ action, submit, within, readOnly, children, ...fields }: FormProps) {
  const form = useRef<HTMLFormElement>(null);
  const { mutate, reset, error, isPending } = useMutation({
    mutationFn: submit,
    meta: { showsError: true, readOnly },
  });
  useEffect(() => {
    if (error) form.current?.querySelector<HTMLElement>("[aria-invalid=true]")?.focus();
  }, [error]);

  return (
    <form
      ref={form}
      onSubmit={(event) => {
        event.preventDefault();
        mutate(fields.values);
      }}
    >
      <Stack gap="lg">
        <SchemaFields
          {...fields}
          errors={placeErrors(fields.field, fields.values, error, within)}
          onChange={(values) => {
            if (error) reset();
            fields.onChange(values);
          }}
        />
        <Group className={classes.actions}>
          <Button type="submit" loading={isPending}>
            {action}
          </Button>
          {children}
        </Group>
      </Stack>
    </form>
  );
}
