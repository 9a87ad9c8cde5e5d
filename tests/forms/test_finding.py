import base64
from random import Random

import pytest

from pii_trace.forms import find_forms
from pii_trace.records import Turn, Value
from tests.support import chat
from training.chats import SHORT_LABELS


def check(value, text, language="en", kind="person"):
    """What is found in the text is exactly what «…» marks."""
    expected = chat(text.replace("«", "«other:"))
    spans = find_forms([Value(value, SHORT_LABELS[kind])], expected.turns, language)
    assert [expected.text_of(span) for span in spans] == [value.text for value in expected.values()]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("Anna Berg", "«ANNA BERG», «anna berg», «Anna»  «Berg», Ms «Berg», «Berg»'s, the «Berg»s"),
        ("Anna Berg", "«A. Berg», «Berg, A»., «Anna K. Berg», «A.B.» but not an iceberg, Hanna or annals"),
        ("Anna Berg", "«anna.berg@corp.test», «aberg@corp.test», @«annaberg», «anna_berg_1234», «AnnaBerg»_cv.pdf"),
        ("Anna Berg", "/home/«aberg»/ and «https://site.test/in/anna-berg/posts». Or site.test/?q=«Anna+Berg»"),
        ("Nina Tovar", 'C:\\Users\\«nina»\\x and "C:\\\\Users\\\\«tovar»" and "Hi,\\n«Nina»"'),
        (
            "José Müller",
            "«Jose Mueller», «Jos%C3%A9%20M%C3%BCller», «Jos\\u00e9», «M&uuml;ller», «Ｊｏｓｅ», «Jo\u200bsé»",
        ),
        ("Sean O'Brien", "«O’Brien», «obrien», «sobrien», '«O''Brien»'"),
        ("Petra Quandel", "«quandelfamily», «drquandel»"),
        ("Robert Tovar", "«Bob» or «Bob Tovar», but do not rob a bank"),
        ("Will Hill", 'Tell «will». «will» said so. {"last": "«hill»", "road": "hill"}'),
        ("mark", "is «mark» there? full marks, mark_as_read()"),
        ("Nguyễn Văn An", "«Nguyễn Văn An» an apple"),
        ("@ilka.bakes", "«Ilka» bakes, «ilka.b82»"),
        ("Ann", "Annual plan renewed. thanks, «ANN»"),
        ("Will", "Will you call? I will. «Will» said so, hi «will», ask «Will»."),
        ("May Brown", "May I? It may rain in May, on May 15. «May», a brown dog, «may brown», mrs «brown»."),
        ("Mark Hope", "Mark the date. Hope this helps, «Mark». I hope so."),
        ("grace", "send it to «grace» within the grace period"),
        ("Mia Li", "<li>«Li»</li> lithium «mia_li_36»"),
        ("Uncle Tavish", "«uncle Tavish», «Tavish», my uncle"),
    ],
)
def test_english_names(name, text):
    check(name, text)


@pytest.mark.parametrize(
    ("language", "name", "text"),
    [
        ("ru", "Ян", "«Ян» уехал в январе с «Яном»"),
        ("ru", "Павлу Цуканову", "«Павел», о «Цуканове», «П. Цуканов», «Цукановой», «pavel.tsukanov@mail.test»"),
        ("ru", "Мария Цуканова", "с «Машей», у «Цуканов»ых"),
        ("ru", "Вера", "для «Веры» важна вера"),
        ("uk", "Ольга Гнатюк", "«Ользі», «Ольго», «Olha Hnatiuk»"),
        ("pl", "Marek Zalewski", "z «Markiem Zalewskim», «Zalewską», dobra marka"),
        ("pl", "Maćka", "«Maciek»"),
        ("cs", "Petr Hájek", "«Petře», «Hájkovi», paní «Hájková», «Hajek»"),
        ("el", "Νίκος Δημόπουλος", "του «Νίκου Δημοπούλου», «ΝΙΚΟΣ», «nikos»"),
        ("de", "Jonas Koch", "Herr «Koch» ist da, der Koch nicht"),
        ("de", "Jonas Scholl", "Seezunge und Scholle für Herrn «Schol»"),
        ("de", "Lena", "«Lena»s Auto"),
        ("nl", "Jan van Dijk", "meneer «Van Dijk», «j.vandijk@post.test», van de dijk"),
        ("vi", "Lê Thị Hương", "chị «Hương» thích hương vị, Hướng dẫn, «Le Thi Huong»"),
        ("ko", "김민수", "«김민수»입니다 «민수»는 «김» 과장님 김치 «Minsu Kim»"),
        ("ja", "田中太郎", "«田中»さんと«太郎»くん、«田中 太郎»様、«Taro Tanaka»、中田"),
        ("zh", "王小明", "请问«王小明»在吗？«王»先生，小«王»，«小明»，王国，«wangxiaoming»"),
        ("th", "สมชาย ใจดี", "คุณ«สมชาย»อยู่ไหม"),
        ("th", "นก", "คุณ«นก»เป็นคนกลาง"),
        ("ar", "أحمد الخطيب", "قل ل«أحمد» و«احمد» والسيد «الخطيب»"),
        ("he", "דנה כהן", "תגיד ל«דנה» ו«דנה כהן»"),
        ("hi", "राहुल शर्मा", "«शर्मा»जी और «राहुल» को"),
        ("bn", "রহিম চৌধুরী", "«রহিম»ের বই «চৌধুরী»কে"),
        ("fi", "Mikko Virtanen", "«Mikko»lle"),
    ],
)
def test_names_in_other_languages(language, name, text):
    check(name, text, language)


@pytest.mark.parametrize(
    ("kind", "value", "text"),
    [
        ("secret", "1234", "PIN «1234», not 12345, $1234, 1234.50, A1234, room 1234 or 1234 items"),
        (
            "email",
            "ilka.brenn@post.test",
            "«ILKA.BRENN%40post.test», «ilka dot brenn at post dot test», «Ilka», «ilka.brenn»",
        ),
        ("email", "ilka@post.test", "写信给«ilka＠post．test»谢谢"),
        ("email", "support@post.test", "ask support at once"),
        ("url", "https://www.brennblog.test/", "«brennblog.test» and «http://brennblog.test/posts/1»."),
        ("url", "https://github.com/brenncodes/notes", "ping @«brenncodes» on github about the notes"),
        ("account", "ilka_brenn_3668", "«Ilka Brenn»"),
        ("account", "gift_card_3668123", "a gift card"),
        ("account", "4111111111111111", "卡号是«4111111111111111»谢谢 «٤١١١١١١١١١١١١١١١»"),
    ],
)
def test_other_kinds(kind, value, text):
    check(value, text, kind=kind)


def test_a_short_name_is_not_found_in_base64():
    blob = base64.b64encode(Random(0).randbytes(200_000)).decode()
    assert "ann" in blob.lower()
    assert find_forms([Value("Ann Li", "private_person")], [Turn("tool", blob)], "en") == []


def test_a_very_long_value_is_found():
    blob = base64.b64encode(Random(0).randbytes(300_000)).decode()
    check(blob, f"«{blob}» and «{blob}»", kind="other")


def test_no_form_reaches_across_turns():
    spans = find_forms([Value("Anna Berg", "private_person")], chat("Anna", "Berg").turns, "en")
    assert [(span.turn, span.start, span.end) for span in spans] == [(0, 0, 4), (1, 0, 4)]


@pytest.mark.parametrize(
    ("language", "name", "text"),
    [
        ("en", "Senthilkumar Raman", "«Senthil Kumar», «R-A-M-A-N», «R A M A N»"),
        ("en", "Xiaoming Wang", "«Xiao Ming», «Xiao-Ming»"),
        ("en", "Kim Min-jun", "«Minjun», «Min Jun», 5 min later"),
        ("en", "Tess Goodman", "a good man"),
        ("en", "Rajesh K. Patel", "«rkpatel»"),
        ("en", "José Núñez", "«JosÃ©», «Jos\\xe9», b'«N\\xc3\\xba\\xc3\\xb1ez»'"),
        ("fr", "Hélène D'Aubigné", "«Aubigne»"),
        ("es", "Carmen Olsted", "«Carmencita»"),
        ("cs", "Tereza Havel", "«Terezin» pes, «Havla»"),
        ("pl", "Jan Stępień", "«Stępnia»"),
        ("ru", "Наталья Воробьёва", "«Наташ», «Наташеньке», «Наташин» стол, «Vorobyova»"),
        ("ru", "Мария", "Машина и Марина"),
        ("el", "Γεώργιος Μπακογιάννης", "«Γιώργο», «Bakogiannis»"),
        ("ar", "أمل الزهراني", "ل«أمل»، لل«زهراني»"),
        ("ar", "فاطمة عبدالله", "«عبد الله»، إن شاء الله"),
        ("ar", "محمد الخطيب", "وصل «محمد» أمس"),
        ("ko", "정수아", "«수아»가 정수기를"),
        ("uk", "Юлія Мельник", "«Yuliia»"),
        ("ru", "Ирина", "«Ирочка», «И-Р-И-Н-А»"),
        ("pt", "Ana Paula Rocha", "«Anapaula»"),
        ("ja", "山田太郎", "«ヤマダ タロウ»、«やまだ»さん"),
    ],
)
def test_names_written_another_way(language, name, text):
    check(name, text, language)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("Carol Young", "Young people are welcome. «Young» is out. «Young» called. See the «Young» account."),
        ("Max Page", "Page 3 of 5. Max 5 items. MAX_SIZE, LoginPage, «Page»_cv.pdf"),
        ("Jan Olsted", "On 5 Jan 2024 or Jan 6, 2024, send «Jan» 5 copies."),
        ("Grace Olsted", "It is in the Grace Period, «Grace»."),
    ],
)
def test_ordinary_uses_of_a_name_stay(name, text):
    check(name, text)


def test_an_escape_before_an_address_is_no_part_of_it():
    check("j.perez@post.test", '{"t": "hi\\n«j.perez@post.test»"}', kind="email")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (
            "Ilka Whitcombe",
            "It is «Whitcome», «Whitcmobe», «Whitcombbe» or «Whitcambe». hi «whitcome», «ilka whitcome»",
        ),
        ("Ilka Whitcombe", "«whitcome@post.test», but not Whitcam, Chitcombe or a whitcome"),
        ("Katharine Olsted", "Hi «Katherine», thanks «Kat», «Kathy Olsted». Katherine Hepburn had a Kit Kat."),
        ("Ilka Whitcombe", "Dear «Whitty», how witty"),
        ("Caroline Sanders", "I am from Carolina. He sunders it. Dear San Jose, hi Car Club"),
        ("Allison Carter", "Hi All, it was Carted off. Thanks, Charter"),
        ("Ilka Brenn", "Hi Bronn and Elka"),
        ("Katharine Olsted", "Hi \0\0\0, Kat is a film"),
        ("William Olsted", "Bill Summary: call «Bill» Monday. «Bill» Smith, «Bill Olsted»"),
        ("Raymond Olsted", "Hi «Ray», an X-Ray and my Ray-Ban"),
        ("Theodore Olsted", "Thanks «Teddy», what a teddy bear"),
    ],
)
def test_misspelled_and_shortened_names(name, text):
    check(name, text)


def test_a_misspelled_email_is_found():
    check("xq77.zz@postbox.test", "«xq77.zz@psotbox.test», «xq78.zz@postbox.test», help@postbox.test", kind="email")
    check("sales3@postbox.test", "sales@postbox.test", kind="email")


def test_an_embedded_file_is_found_as_it_is_written():
    blob = base64.b64encode(Random(0).randbytes(18_000)).decode()
    check(blob, f"see «{blob}»", kind="other")


@pytest.mark.parametrize(
    ("language", "kind", "value", "text"),
    [
        ("zh", "person", "张国华", "«張國華»先生，«張»先生，張開"),
        ("zh", "person", "劉麗華", "«刘丽华»和«丽华»"),
        ("en", "person", "陈晓东", "Ask «陳曉東»"),
        ("ja", "person", "渡邊惠子", "«渡辺»さん、«恵子»さん、«渡邉»様"),
        ("zh", "address", "台北市龙岩路88号", "住在«臺北市龍岩路88號»"),
    ],
)
def test_chinese_characters_in_another_shape(language, kind, value, text):
    check(value, text, language, kind)


@pytest.mark.parametrize(
    ("kind", "value", "text"),
    [
        ("secret", "postgres://admin:Quill2x9@db.test/prod", "admin has «Quill2x9» on prod"),
        ("url", "postgres://postgres:postgres@127.0.0.1/prod", "postgres on 127.0.0.1"),
        ("url", "http://54.63.139.41:8080/a?token=abcDEF123456", "«54.63.139.41» wants «abcDEF123456» on 8080"),
        ("url", "https://zoom.us/j/91234567890", "meeting «912 3456 7890»"),
        ("url", "https://blog.test/20230415/my-first-post-2021", "20230415, my-first-post-2021"),
        ("url", "https://facebook.com/profile.php?id=100012345678", "profile.php, «100012345678»"),
        ("url", "https://s.test/ib/html5lib-python/oauth2callback", "html5lib-python, oauth2callback"),
        ("url", "https://s.test/invoice123456/xQwe7RtyZuiP", "«invoice123456», «xQwe7RtyZuiP»"),
        ("url", "https://docs.google.com/spreadsheets/d/x", "my spreadsheets"),
    ],
)
def test_what_is_private_inside_a_url_is_found_outside_it(kind, value, text):
    check(value, text, kind=kind)
