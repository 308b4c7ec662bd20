import {
  Button,
  CloseButton,
  Fieldset,
  Group,
  MultiSelect,
  Select,
  Stack,
  Text,
  TextInput,
  Title,
} from "@mantine/core";
import { Trash2 } from "lucide-react";
import { useMemo } from "react";
import { ApiError } from "@/api/errors";
import { placeErrors } from "@/form/errors";
import { CohortFacts } from "@/form/pickers/facts";
import { SchemaFields } from "@/form/SchemaForm";
import { readSchema } from "@/form/schema";
import { useProject } from "@/projects/project";
import { Unfolded } from "@/ui/Fold";
import { Notes } from "@/ui/Notes";
import { Failure } from "@/ui/states";
import { useTyping } from "@/ui/useTyping";
import {
  type Block,
  linkId,
  linksInto,
  offers,
  type Port,
  sourceOf,
  withChange,
  withInput,
  withoutBlock,
} from "./graph";
import { BlockStatus, currentTask, errorsOf, KindIcon, warningsOf } from "./marks";
import type { Editing } from "./useDraft";

type Props = Editing & { block: Block };

/** All that can be done to a block, so that nothing needs the mouse. */
export function BlockPanel({ close, ...props }: Props & { close: () => void }) {
  const { graph, kinds, state, edit, block } = props;
  const { canEdit } = useProject();
  const [kind, own, values] = [kinds[block.kind], state.blocks[block.id], block.settings ?? {}];
  const field = useMemo(() => readSchema(kind?.settings_schema ?? {}), [kind]);
  const source = sourceOf(graph, block.id)?.settings;
  const task = currentTask(own);

  const inSettings = errorsOf(own).filter(({ path }) => path.length > 0);
  const general = errorsOf(own).filter(({ path }) => path.length === 0);
  const errors = placeErrors(field, values, inSettings.length > 0 ? new ApiError(422, "", inSettings) : null);
  const change = (part: Partial<Block>, subject: string) =>
    edit((old) => withChange(old, block.id, part), `${subject} of ${block.id}`);
  // While its box is empty, the block keeps its last name.
  const naming = useTyping(block.name, (name) => name.trim() && change({ name: name.trim() }, "name"));

  return (
    <Stack gap="md">
      <div>
        <Group gap="xs" wrap="nowrap">
          <KindIcon kind={block.kind} />
          <Title order={2} size="h3" flex={1}>
            {kind?.title ?? block.name}
          </Title>
          <CloseButton aria-label="Back to all blocks" onClick={close} />
        </Group>
        <Text size="sm" c="dimmed">
          {kind?.description}
        </Text>
      </div>
      {own?.task && <BlockStatus name={block.name} state={own} />}
      {task?.message && <Text size="sm">{task.message}</Text>}
      <Failure error={task?.error} />
      <Fieldset variant="unstyled" disabled={!canEdit} miw={0}>
        <Stack gap="md">
          {kind?.inputs.map((port) => (
            <InputField key={port.name} {...props} port={port} />
          ))}
          <CohortFacts id={source?.cohort as string | undefined} steps={source?.steps}>
            <Unfolded value={!canEdit}>
              <SchemaFields
                field={field}
                values={values}
                errors={errors}
                onChange={(settings) => change({ settings }, "settings")}
              />
            </Unfolded>
          </CohortFacts>
          <TextInput label="Name of the block" maxLength={200} {...naming} />
        </Stack>
      </Fieldset>
      {/* Below the controls, which would otherwise jump as these come and go. */}
      <Failure error={general.map(({ message }) => message).join("\n")} />
      <Notes notes={warningsOf(own).map((text) => ({ level: "warning", text }))} />
      {canEdit && (
        <Button
          variant="default"
          size="xs"
          mr="auto"
          leftSection={<Trash2 />}
          onClick={() => {
            edit((old) => withoutBlock(old, block.id));
            close();
          }}
        >
          Remove the block
        </Button>
      )}
    </Stack>
  );
}

function InputField({ graph, kinds, edit, block, port }: Props & { port: Port }) {
  const offered = offers(graph, kinds, block.id, port.name);
  const linked = linksInto(graph, block.id, port.name).map(linkId);
  const choose = (ids: (string | null)[]) => {
    const links = ids.flatMap((id) => offered.find(({ link }) => linkId(link) === id)?.link ?? []);
    edit((old) => withInput(old, block.id, port.name, links));
  };
  const common = {
    label: `${port.title} from`,
    placeholder: linked.length > 0 ? undefined : "Not linked",
    nothingFoundMessage: `Add a block that gives a ${port.title.toLowerCase()}`,
    data: offered.map(({ link, label }) => ({ value: linkId(link), label })),
  };
  return port.most > 1 ? (
    <MultiSelect {...common} searchable maxValues={port.most} value={linked} onChange={choose} />
  ) : (
    <Select {...common} clearable allowDeselect value={linked[0] ?? null} onChange={(id) => choose([id])} />
  );
}
