import { PasswordInput, TextInput } from "@mantine/core";

export function EmailInput({ autoComplete = "username" }: { autoComplete?: string }) {
  return (
    <TextInput required name="email" type="email" label="Email" autoComplete={autoComplete} data-autofocus />
  );
}

export function CurrentPassword({ label = "Password" }: { label?: string }) {
  return <PasswordInput required name="password" label={label} autoComplete="current-password" />;
}

export function NewPassword({ label = "New password" }: { label?: string }) {
  return (
    <PasswordInput
      required
      name="newPassword"
      label={label}
      description="At least 8 characters."
      minLength={8}
      autoComplete="new-password"
    />
  );
}
