import type { SendContext, SendResult } from "../sink.ts";
import { post, type Request, type Service } from "./post.ts";

/** Gives a `post` that does not call a URL again once it has answered `status`. `variable` holds the URL. */
export function postUntilGone(service: Service, status: number, variable: string) {
  let gone: string | undefined;
  return async (request: Request, context: SendContext): Promise<SendResult> => {
    const { href } = request.url;
    if (href === gone) {
      const reason = `${service.title} answered ${status} before. Put a new URL in ${variable}.`;
      return { outcome: "refused", reason };
    }
    const onStatus = (answered: number) => {
      if (answered === status) gone = href;
    };
    return post(service, { ...request, onStatus }, context);
  };
}
