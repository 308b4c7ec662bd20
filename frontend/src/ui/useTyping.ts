import { useState } from "react";

/** For an input whose text is tidied as it is typed: it shows the user's own until they leave it, and then `value`. */
export function useTyping(value: string, onType: (text: string) => void) {
  const [typed, setTyped] = useState<string>();
  return {
    value: typed ?? value,
    onChange: ({ target }: { target: { value: string } }) => {
      setTyped(target.value);
      onType(target.value);
    },
    onBlur: () => setTyped(undefined),
  };
}
