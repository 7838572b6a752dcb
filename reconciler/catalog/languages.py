"""The languages in which a screen can be read: those for which Debian and Ubuntu package Tesseract's data."""

ENGLISH = ("eng",)
CODES = """
afr amh ara asm aze aze_cyrl bel ben bod bos bre bul cat ceb ces chi_sim chi_sim_vert chi_tra chi_tra_vert chr cos cym
dan deu div dzo ell eng enm epo est eus fao fas fil fin fra frk frm fry gla gle glg grc guj hat heb hin hrv hun hye
iku ind isl ita ita_old jav jpn jpn_vert kan kat kat_old kaz khm kir kmr kor kor_vert lao lat lav lit ltz mal mar mkd
mlt mon mri msa mya nep nld nor oci ori pan pol por pus que ron rus san sin slk slv snd spa spa_old sqi srp srp_latn
sun swa swe syr tam tat tel tgk tha tir ton tur uig ukr urd uzb uzb_cyrl vie yid yor deu_latf
""".split()  # noqa: SIM905
USUAL = "eng English, deu German, fra French, spa Spanish, ita Italian, nld Dutch, jpn Japanese, chi_sim Chinese"


def code_of(written: str) -> str:
    if (code := written.lower().replace("-", "_")) not in CODES:
        raise ValueError(f'must be a language\'s code in Tesseract, not "{written[:40]}"; for example, {USUAL}')
    return code


def package_of(code: str) -> str:
    return f"tesseract-ocr-{code.replace('_', '-')}"
