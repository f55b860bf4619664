const { DataTypes, Sequelize } = require('sequelize');

const { INTEGER, TEXT } = DataTypes;

const sequelize = new Sequelize(process.env.DATABASE_URL, {
  logging: false,
  pool: { max: process.env.FAULT === 'small-pool' ? 1 : 10, acquire: 5000 },
  define: { timestamps: false, freezeTableName: true, underscored: true },
});

const Customer = sequelize.define('customer', { name: TEXT });
const Order = sequelize.define('orders', { total: INTEGER, note: TEXT });
const Event = sequelize.define('event', { orderId: INTEGER, kind: TEXT });
Order.belongsTo(Customer);

module.exports = { Customer, Event, Order, sequelize };
