import { notifications } from "@mantine/notifications";
import { useNavigate } from "@tanstack/react-router";
import { http } from "@/api/client";
import { ActionForm } from "@/ui/dialogs";
import { TextLink } from "@/ui/links";
import { Entrance } from "./Entrance";
import { NewPassword } from "./inputs";
import { useLinkCode } from "./links";

export function ResetPage() {
  const navigate = useNavigate();
  const code = useLinkCode() ?? "";
  return (
    <Entrance title="Choose a new password" footer={<TextLink to="/sign-in">Back to signing in</TextLink>}>
      <ActionForm
        action="Set password"
        submit={({ newPassword = "" }) =>
          http.POST("/auth/password-reset", { body: { code, new_password: newPassword } })
        }
        onDone={() => {
          notifications.show({ message: "Your password is set. Sign in with it." });
          navigate({ to: "/sign-in" });
        }}
      >
        <NewPassword />
      </ActionForm>
    </Entrance>
  );
}
