/** A legacy text encoding, with the languages whose files commonly use it. */
export interface Encoding {
  /** As the server reports it. */
  name: string;
  description: string;
  /** Space-separated language codes, each optionally with a script. */
  languages: string;
}

const western = "af br ca cy da de en es eu fi fo fr ga gd gl id is it lb ms nb nl nn no pt sv sw";
const centralEuropean = "bs cs hr hu pl ro sk sl sq sr-Latn";
const cyrillic = "be bg kk mk ru sr-Cyrl uk";

const encodings: Encoding[] = [
  { name: "Windows-1252", description: "Western European", languages: western },
  { name: "ISO-8859-15", description: "Western European", languages: western },
  { name: "Macintosh", description: "Western European", languages: western },
  { name: "Windows-1250", description: "Central European", languages: centralEuropean },
  { name: "ISO-8859-2", description: "Central European", languages: centralEuropean },
  { name: "Windows-1257", description: "Baltic", languages: "et lt lv" },
  { name: "ISO-8859-13", description: "Baltic", languages: "et lt lv" },
  { name: "Windows-1251", description: "Cyrillic", languages: cyrillic },
  { name: "KOI8-R", description: "Russian", languages: "ru" },
  { name: "KOI8-U", description: "Ukrainian", languages: "uk" },
  { name: "IBM866", description: "Cyrillic, DOS", languages: cyrillic },
  { name: "Windows-1253", description: "Greek", languages: "el" },
  { name: "ISO-8859-7", description: "Greek", languages: "el" },
  { name: "Windows-1254", description: "Turkish", languages: "az tr" },
  { name: "Windows-1255", description: "Hebrew", languages: "he" },
  { name: "Windows-1256", description: "Arabic", languages: "ar fa ur" },
  { name: "Windows-1258", description: "Vietnamese", languages: "vi" },
  { name: "Windows-874", description: "Thai", languages: "th" },
  { name: "Shift_JIS", description: "Japanese", languages: "ja" },
  { name: "EUC-JP", description: "Japanese", languages: "ja" },
  { name: "GB18030", description: "Simplified Chinese", languages: "zh-Hans" },
  { name: "Big5", description: "Traditional Chinese", languages: "zh-Hant" },
  { name: "EUC-KR", description: "Korean", languages: "ko" },
  { name: "UTF-16LE", description: "Unicode, little-endian", languages: "" },
  { name: "UTF-16BE", description: "Unicode, big-endian", languages: "" },
];

/** Returns all encodings, those of `languageTags` first and in the order of the tags. */
export function listEncodings(languageTags: readonly string[]): Encoding[] {
  const preferred = languageTags.flatMap((tag) => {
    const codes = getLanguageCodes(tag);
    return encodings.filter(({ languages }) => languages.split(" ").some((code) => codes.includes(code)));
  });
  return [...new Set([...preferred, ...encodings])];
}

function getLanguageCodes(tag: string): string[] {
  try {
    const { language, script } = new Intl.Locale(tag).maximize();
    return [language, `${language}-${script}`];
  } catch {
    return []; // a malformed tag, such as en-US@posix
  }
}

/** Returns Home Assistant's language, if the panel is framed by it, and then the browser's. */
export function getUserLanguages(): string[] {
  const frameLanguage = window.frameElement?.ownerDocument.documentElement.lang;
  return [...(frameLanguage ? [frameLanguage] : []), ...navigator.languages];
}
