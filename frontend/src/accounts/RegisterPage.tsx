import { TextInput } from "@mantine/core";
import { useNavigate } from "@tanstack/react-router";
import { api, http } from "@/api/client";
import { ActionForm } from "@/ui/dialogs";
import { TextLink } from "@/ui/links";
import { Loaded } from "@/ui/states";
import { Entrance } from "./Entrance";
import { EmailInput, NewPassword } from "./inputs";
import { useLinkCode } from "./links";
import { signIn } from "./session";

const CODES = {
  nothing: undefined,
  setup_code: { label: "Setup code", description: "The server printed it when it started." },
  invitation: {
    label: "Invitation code",
    description: "Ask an administrator or a project's owner to invite you.",
  },
};

export function RegisterPage() {
  const navigate = useNavigate();
  const linked = useLinkCode();
  const rule = api.useQuery("get", "/auth/registration");

  async function register({ email = "", newPassword: password = "", code = linked }) {
    await http.POST("/auth/register", { body: { email, password, code: code?.trim() } });
    await signIn(email, password);
  }

  return (
    <Entrance
      title="Create an account"
      footer={
        rule.data?.first_account ? (
          "This is the first account, so it will be the administrator."
        ) : (
          <TextLink to="/sign-in">Sign in to an account that you have</TextLink>
        )
      }
    >
      <Loaded query={rule} height={200}>
        {({ needs }) => (
          <ActionForm action="Create account" submit={register} onDone={() => navigate({ to: "/" })}>
            <EmailInput />
            <NewPassword label="Password" />
            {!linked && CODES[needs] && (
              <TextInput required {...CODES[needs]} name="code" autoComplete="off" />
            )}
          </ActionForm>
        )}
      </Loaded>
    </Entrance>
  );
}
