/** The library names an answer as an option, such as `need: yes`. Here it is a flag. */
const FLAGS: [RegExp, string][] = [
  [/\banswer (need|member): yes/, "add --$1 yes"],
  [/\bwith narrative: false/, "without --narrative"],
  [/\bsay withdrawal: true/, "add --withdrawal"],
  [/\bgive by: ([\w@./-]+)\.$/, "add --by $1."],
  [/\bgive by: (.+)\.$/s, 'add --by "$1".'],
  [/\bGive rederive:/, "Add --rederive with"],
  [/\bleave evidence out/, "leave --evidence out"],
];

/** A remedy in the words of the command line. */
export function inFlags(remedy: string): string {
  return FLAGS.reduce((text, [option, flag]) => text.replace(option, flag), remedy);
}
