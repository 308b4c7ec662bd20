import { Navigate, useRouter, useSearch } from "@tanstack/react-router";
import { api } from "@/api/client";
import { ActionForm } from "@/ui/dialogs";
import { TextLink } from "@/ui/links";
import { Entrance } from "./Entrance";
import { CurrentPassword, EmailInput } from "./inputs";
import { signIn } from "./session";

export function SignInPage() {
  const router = useRouter();
  const { next } = useSearch({ from: "/sign-in" });
  const rule = api.useQuery("get", "/auth/registration");
  if (rule.isPending) return null;
  if (rule.data?.first_account) return <Navigate to="/register" replace />;
  return (
    <Entrance
      title="Sign in"
      footer={
        <>
          New here?{" "}
          <TextLink to="/register" underline="always">
            Create an account
          </TextLink>
          <br />
          If you have lost your password, ask an administrator for a link.
        </>
      }
    >
      <ActionForm
        action="Sign in"
        submit={({ email = "", password = "" }) => signIn(email, password)}
        // Only a page of our own may follow.
        onDone={() => router.history.replace(next && /^\/\w/.test(next) ? next : "/")}
      >
        <EmailInput />
        <CurrentPassword />
      </ActionForm>
    </Entrance>
  );
}
