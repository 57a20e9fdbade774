from apps.exchange.models.feeds import Feed, FeedProduct
from apps.exchange.models.listings import Listing, Platform
from apps.exchange.models.pictures import MissedPicture
from apps.exchange.models.uploads import ColumnMatch, Upload

__all__ = ["ColumnMatch", "Feed", "FeedProduct", "Listing", "MissedPicture", "Platform", "Upload"]
