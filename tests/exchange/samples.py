"""One small made-up shop, as each platform would export it."""

import csv
import io

from PIL import Image

from apps.catalog.models import Product
from apps.exchange.formats.shopify import COMPLEMENTS
from apps.merchandising.models import Pin

PRODUCTS = """sku,title,category,brand,price,in_stock,tags,variants,Care label
00123,Café shirt,Clothing > Shirts,Åsa,49.90,1,linen; summer,00123-S;00123-M,Wash cold
A/B 1.5,"Chinos, 32"" leg",Clothing > Trousers,Åsa,1250.00,1,,,
靴-1,Loafer,Shoes,Holm,80,0,,,
"""
EVENTS = """time,shopper,type,sku,order
2025-10-07T09:50:26Z,ann@example.com,view,00123-M,
2025-10-27T10:00:00Z,ann@example.com,purchase,A/B 1.5,#77
"""
SHOPIFY = f"""Handle,Title,Body (HTML),Vendor,Type,Tags,Published,Option1 Name,Option1 Value,Option2 Name,\
Option2 Value,Variant SKU,Variant Inventory Tracker,Variant Inventory Qty,Variant Inventory Policy,Variant Price,\
Image Src,Gift Card,Google Shopping / Gender,Status,{COMPLEMENTS}
oxford-blue,Oxford in Blue,<p>Crisp&nbsp;&amp; cool.</p><ul><li>Cotton</li></ul>,Holm,Men's Shirts,,true,COLOUR,Blue,\
Size,S,'0101,shopify,0,deny,60.00,,false,female,active,"belt, oxford-white"
oxford-blue,,,,,,,,Blue,,M,0102,shopify,3,deny,55.00,,,,,
oxford-blue,,,,,,,,,,,,,,,,http://127.0.0.1:9/oxford.jpg,,,,
oxford-white,White Oxford,,Holm,men's shirts,,true,Color,White,,,DUP,,0,deny,60.00,,false,,active,
chino-mens-2025,Chino,,Holm,Trousers,,true,Size,32,,,DUP,shopify,-2,continue,80.00,,false,,active,
belt,-Plaited Belt,,Åsa,Accessories,,true,Title,Default Title,,,,shopify,4,deny,25.00,,false,,active,
harriet,Harriet,,Åsa,Womens,Jackets,true,Size,M,,,H-M,shopify,1,deny,120.00,,false,,active,
loafer,Loafer,,Åsa,Shoes,"man, woman",true,Size,41,,,L-41,shopify,1,deny,90.00,,false,,active,
thing,The Field Guide,,Åsa,Home,,true,Title,Default Title,,,,shopify,1,deny,9.00,,false,,draft,
card,Gift card,,Åsa,,,true,Title,Default Title,,,,,,deny,50.00,,true,,active,
"""
ORDERS = """Name,Email,Financial Status,Created at,Lineitem name,Lineitem sku,Cancelled at,Billing Name,Note Attributes
#1,Ann@example.com,paid,2025-10-07 09:50:26 +0200,Oxford in Blue - Blue / M,0102,,Ann Berg,"gift: no
goeswith_visitor: v-1"
#1,,,,Chino - 32,DUP,,,
#1,,,,-Plaited Belt,,,,
#2,bo@example.com,paid,2025-10-08 09:00:00 +0200,Loafer - 41,L-41,2025-10-08 10:00:00 +0200,Bo Dahl,
#2,,,,Harriet - M,H-M,,,
#3,,paid,2025-10-09 09:00:00 +0200,Retired Scarf,OLD-1,,Cy Ek,
#3,,,,Loafer - 44,,,,
"""
WOOCOMMERCE = r"""ID,Type,SKU,Name,Published,Visibility in catalog,Description,In stock?,Sale price,Regular price,Categories,Parent,Grouped products,Cross-sells,Attribute 1 name,Attribute 1 value(s)
1,variable,tee,Tee,1,visible,Soft\ncotton,1,,,"Sale, Clothing, Clothing > Tees",,,"id:5, cap",Color,"Red, Blue"
2,variation,tee-r,Tee - Red,1,visible,,0,,20,,tee,,,Color,Red
3,"variation, virtual",,Tee - Blue,1,visible,,backorder,15,20,,id:1,,,Color,Blue
4,simple,cap,Cap,1,visible,,1,,12,"Hats\, Caps &amp; More",,,,,
5,"simple, downloadable",,Jeans,1,visible,,1,,70,Clothing > Jeans,,,,,
6,simple,draft,Boot,'-1,visible,,1,,90,Boots,,,,,
7,simple,hidden,Belt,1,hidden,,1,,30,Belts,,,,,
8,grouped,set,Weekend set,1,visible,,1,,,Sets,,"id:5, cap",,,
9,variation,orphan,Lost - Red,1,visible,,1,,20,,gone,,,Color,Red
"""  # noqa: E501
MAGENTO = """sku,store_view_code,product_type,categories,name,product_online,visibility,price,base_image,\
additional_attributes,qty,is_in_stock,configurable_variations,related_skus,related_position,crosssell_skus
P1-S,,simple,,Pant-S,1,Not Visible Individually,40,,"size=S,color=Black",5,1,,,,
P1-M,,simple,,Pant-M,1,Not Visible Individually,38,,"size=M,color=Black",0,0,,,,
P1,,configurable,"Root/Promotions/Pants,Root/Men/Bottoms/Pants,Root",Pant,1,"Catalog, Search",,/p/1.png,\
"has_options=1,material=Wool, boiled",0,1,"sku=P1-S,size=S,color=Black|sku=P1-M,size=M,color=Black","J1,T1","2,1",
P1,de,configurable,,Hose,,,,,,,,,,,
T1,,simple,Root/Men/Tops/Tees,Tee,1,"Catalog, Search",20,,,9,1,,,,J1
J1,,simple,Root/Men/Tops/Jackets,Jacket,1,"Catalog, Search",90,,,9,1,,,,
S1,,simple,Root/Men/Shoes,Sneaker,1,"Catalog, Search",70,,,9,1,,,,
X1,,simple,Root/Men/Hats,Cap,2,"Catalog, Search",10,,,9,1,,,,
"""
GOOGLE = """id\titem_group_id\ttitle\tprice\tavailability\tcolor\tsize\trelated_product
d-s\tdress\tWrap Dress - S\t8.70 EUR\tout of stock\tRed\tS\taccessory:id:bag,part_of_set:id:hat
d-m\tdress\tWrap Dress - M\t8.70 EUR\tin_stock\tRed\tM\taccessory:id:bag,part_of_set:id:hat
bag\t\tStraw Bag\t30.00 EUR\tin stock\t\t\t
hat\t\tStraw Hat\t12.00 EUR\tin stock\t\t\t
"""


def product(sku):
    return Product.objects.select_related("category").get(sku=sku)


def pins():
    return list(Pin.objects.order_by("anchor", "position").values_list("anchor__sku", "product__sku"))


def refusals(report):
    return [(row, why) for file in report.files for row, _, why in file.refused.rows()]


def rows_of(text, separator=","):
    text = text.decode("utf-8-sig") if isinstance(text, bytes) else text
    return list(csv.DictReader(io.StringIO(text, newline=""), delimiter=separator))


def text_of(rows, separator=","):
    text = io.StringIO()
    writer = csv.DictWriter(text, list({name: None for row in rows for name in row}), delimiter=separator)
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


def picture(size=(20, 10), mode="RGB"):
    file = io.BytesIO()
    Image.new(mode, size, "red").save(file, "PNG")
    return file.getvalue()
