import { LibraryField } from "@/library/LibraryField";
import type { FieldProps } from "../context";
import { PickerField } from "../pickers/PickerField";
import { TermsField } from "../pickers/TermsField";
import type { FieldOf } from "../schema";
import { ColoursField } from "./ColoursField";
import { ChoicesField, LinesField, MapField, TextsField, TupleField } from "./compound";
import { ListField } from "./ListField";
import { NumberField, NumbersField } from "./NumberField";
import { ObjectField } from "./ObjectField";
import { BooleanField, ChoiceField, JsonField, TextField } from "./simple";
import { EitherField, UnionField } from "./UnionField";

/** The control for a field's kind. */
export function AnyField(props: FieldProps) {
  const { field } = props;
  switch (field.kind) {
    case "constant":
      return null;
    case "boolean":
      return <BooleanField {...props} />;
    case "number":
      return <NumberField {...props} />;
    case "text":
      return <TextField {...props} />;
    case "json":
      return <JsonField {...props} />;
    case "choice":
      return <ChoiceField {...props} field={field} />;
    case "picker": {
      const kind = field.schema["x-library"];
      return kind ? (
        <LibraryField {...props} field={field} kind={kind} />
      ) : (
        <PickerField {...props} picked={field} />
      );
    }
    case "tuple":
      return <TupleField {...props} field={field} />;
    case "map":
      return <MapField {...props} field={field} />;
    case "object":
      return <ObjectField {...props} field={field} />;
    case "union":
      return <UnionField {...props} field={field} />;
    case "either":
      return <EitherField {...props} field={field} />;
    case "list":
      return <AnyList {...props} field={field} />;
  }
}

function AnyList(props: FieldProps<FieldOf<"list">>) {
  const { item } = props.field;
  if (item.kind === "picker") return <PickerField {...props} picked={item} />;
  if (item.kind === "list" && item.item.kind === "picker")
    return <TermsField {...props} picked={item.item} />;
  if (item.kind === "number") return <NumbersField {...props} />;
  if (item.schema.format === "color") return <ColoursField {...props} />;
  if (props.field.schema["x-multiline"]) return <LinesField {...props} />;
  if (item.kind === "text") return <TextsField {...props} />;
  return item.kind === "choice" ? <ChoicesField {...props} /> : <ListField {...props} />;
}
