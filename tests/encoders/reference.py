"""Our own sentences, and what sentence-transformers makes of them in float32."""

from pathlib import Path

import numpy as np

STORED = Path(__file__).with_name("reference.npz")
CUTS = {"embed": 160, "embed_goals": 256}

SHORT = [
    "when will my parcel arrive",
    "Find the shipping ETA tool for order_42.",
    "refund",
    "",
    "billing void invoice: Cancels an unpaid invoice. invoice id The one to cancel; reason duplicate, fraud",
    "¿Cuándo llegará mi paquete a Sevilla?",
    "查询明天上海的天气，然后订一张去北京的火车票",
    "請求書を取り消して、顧客にメールを送ってください",
    "ألغِ الفاتورة رقم ٤٢ وأخبر العميل",
    "Покажи открытые задачи в репозитории",
    "  GET https://example.com/v1/orders?limit=50 🚚\n\tthanks ",
]
# Past both cuts, and past the window of the default model's local attention.
LONG = [
    " ".join(SHORT * 3),
    " ".join(f"Step {n}: move pallet {n * 7} to the loading dock." for n in range(60)),
]
TEXTS = SHORT + LONG


def stored_vectors(preset, method):
    with np.load(STORED) as file:
        return file[preset][list(CUTS).index(method)].astype(np.float32)


def live_vectors(location, cut, texts=TEXTS):
    from sentence_transformers import SentenceTransformer

    model = SentenceTransformer(str(location), device="cpu").float()
    model.max_seq_length = cut
    return model.encode(texts, normalize_embeddings=True)


def worst_cosine(ours, theirs):
    return (np.sum(ours * theirs, axis=1) / np.linalg.norm(theirs, axis=1)).min()
