import { TextInput, type TextInputProps } from "@mantine/core";
import { useState } from "react";

type Props = Omit<TextInputProps, "onChange" | "onBlur"> & { onType: (text: string) => void };

/** For text that is tidied as it is typed: it shows the user's own until they leave it, and then `value`. */
export function TypedInput({ value, onType, ...input }: Props) {
  const [typed, setTyped] = useState<string>();
  return (
    <TextInput
      {...input}
      value={typed ?? value}
      onChange={({ target }) => {
        setTyped(target.value);
        onType(target.value);
      }}
      onBlur={() => setTyped(undefined)}
    />
  );
}
