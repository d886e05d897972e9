/** For `mapErr`: shows an error to `note`, and passes it on. */
export function noting<Failure>(note: (error: Failure) => void): (error: Failure) => Failure {
  return (error) => {
    note(error);
    return error;
  };
}
